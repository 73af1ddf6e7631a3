"""What a curator reviews and rules on."""
