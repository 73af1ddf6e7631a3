"""Streamlit pages for annotators and curators."""
