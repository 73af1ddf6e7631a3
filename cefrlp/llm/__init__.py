"""Language models as rankers, generators and annotators."""
