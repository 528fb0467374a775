"""`llm:MODEL`: a language model behind any OpenAI-compatible endpoint."""
