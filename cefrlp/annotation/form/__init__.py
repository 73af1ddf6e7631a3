"""The judgment form that the UI and the HITs both host."""
