"""Vertex AI: REGION-aiplatform.googleapis.com. It names projects by number."""
