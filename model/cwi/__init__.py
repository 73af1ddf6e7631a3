"""Complex word identification: our system, and AI-KU's (Kuru 2016) with its baselines."""
