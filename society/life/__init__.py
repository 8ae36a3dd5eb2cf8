"""What a citizen does without a model."""
