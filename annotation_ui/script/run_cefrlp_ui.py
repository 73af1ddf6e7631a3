"""What Streamlit runs on each visit and each event. Its argument is the project's folder."""

import sys
from importlib import import_module

if __name__ == "__main__":
    import_module("cefrlp.annotation_ui.app").main(sys.argv[1])
