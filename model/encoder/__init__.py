"""The `encoder` ranker: substitute and compare, with any Hugging Face encoder."""
