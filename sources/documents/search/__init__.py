"""From a query to passages. `ranking` joins `scope` (which files), `keywords` (BM25) and `embeddings` (meaning)."""
