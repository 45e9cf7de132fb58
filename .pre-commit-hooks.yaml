- id: cachecheck
  name: cachecheck
  description: Check that the requests to Claude in changed cassettes and logs use the prompt cache.
  entry: pytest-cachecheck check --skip-unrelated
  language: python
  files: (?i)\.(ya?ml|json|jsonl|ndjson|har)(\.gz)?$
  require_serial: true
