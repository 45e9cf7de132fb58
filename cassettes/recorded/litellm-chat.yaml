# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by litellm 1.115.1, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"model": "anthropic/claude-sonnet-4.6", "messages": [{"role": "system",
      "content": [{"type": "text", "text": "Answer from the handbook, and say where
      you found it. Answer from the handbook, and say where you found it. Answer from
      the handbook, and say where you found it. Answer from the handbook, and say
      where you found it. Answer from the handbook, and say where you found it. Answer
      from the handbook, and say where you found it. Answer from the handbook, and
      say where you found it. Answer from the handbook, and say where you found it.
      Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. ", "cache_control":
      {"type": "ephemeral"}}]}, {"role": "user", "content": [{"type": "text", "text":
      "How do refunds work?", "cache_control": {"type": "ephemeral"}}]}], "tools":
      [{"type": "function", "function": {"name": "look_up", "description": "Look a
      topic up in the handbook.", "parameters": {"type": "object", "properties": {"topic":
      {"type": "string"}}, "required": ["topic"]}}}], "usage": {"include": true}}'
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36815/openrouter/v1/chat/completions
  response:
    body:
      string: '{"id":"msg_fake000001","object":"chat.completion","created":1798890965,"model":"anthropic/claude-sonnet-4.6","provider":"Anthropic","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,"tool_calls":[{"id":"toolu_turn1_1_0","type":"function","function":{"name":"look_up","arguments":"{\"topic\":\"example1\"}"}}]}}],"usage":{"prompt_tokens":1954,"completion_tokens":22,"total_tokens":1976,"prompt_tokens_details":{"cached_tokens":0,"cache_write_tokens":1954}}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:05 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "anthropic/claude-sonnet-4.6", "messages": [{"role": "system",
      "content": [{"type": "text", "text": "Answer from the handbook, and say where
      you found it. Answer from the handbook, and say where you found it. Answer from
      the handbook, and say where you found it. Answer from the handbook, and say
      where you found it. Answer from the handbook, and say where you found it. Answer
      from the handbook, and say where you found it. Answer from the handbook, and
      say where you found it. Answer from the handbook, and say where you found it.
      Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. ", "cache_control":
      {"type": "ephemeral"}}]}, {"role": "user", "content": "How do refunds work?"},
      {"role": "assistant", "tool_calls": [{"function": {"arguments": "{\"topic\":\"example1\"}",
      "name": "look_up"}, "id": "toolu_turn1_1_0", "type": "function"}]}, {"role":
      "tool", "tool_call_id": "toolu_turn1_1_0", "content": [{"type": "text", "text":
      "What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      What the handbook says about example1. What the handbook says about example1.
      ", "cache_control": {"type": "ephemeral"}}]}], "tools": [{"type": "function",
      "function": {"name": "look_up", "description": "Look a topic up in the handbook.",
      "parameters": {"type": "object", "properties": {"topic": {"type": "string"}},
      "required": ["topic"]}}}], "usage": {"include": true}}'
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36815/openrouter/v1/chat/completions
  response:
    body:
      string: '{"id":"msg_fake000002","object":"chat.completion","created":1798890965,"model":"anthropic/claude-sonnet-4.6","provider":"Anthropic","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,"tool_calls":[{"id":"toolu_turn2_2_0","type":"function","function":{"name":"look_up","arguments":"{\"topic\":\"example2\"}"}}]}}],"usage":{"prompt_tokens":2276,"completion_tokens":22,"total_tokens":2298,"prompt_tokens_details":{"cached_tokens":1954,"cache_write_tokens":322}}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:05 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "anthropic/claude-sonnet-4.6", "messages": [{"role": "system",
      "content": [{"type": "text", "text": "Answer from the handbook, and say where
      you found it. Answer from the handbook, and say where you found it. Answer from
      the handbook, and say where you found it. Answer from the handbook, and say
      where you found it. Answer from the handbook, and say where you found it. Answer
      from the handbook, and say where you found it. Answer from the handbook, and
      say where you found it. Answer from the handbook, and say where you found it.
      Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. ", "cache_control":
      {"type": "ephemeral"}}]}, {"role": "user", "content": "How do refunds work?"},
      {"role": "assistant", "tool_calls": [{"function": {"arguments": "{\"topic\":\"example1\"}",
      "name": "look_up"}, "id": "toolu_turn1_1_0", "type": "function"}]}, {"role":
      "tool", "tool_call_id": "toolu_turn1_1_0", "content": "What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. "}, {"role": "assistant",
      "tool_calls": [{"function": {"arguments": "{\"topic\":\"example2\"}", "name":
      "look_up"}, "id": "toolu_turn2_2_0", "type": "function"}]}, {"role": "tool",
      "tool_call_id": "toolu_turn2_2_0", "content": [{"type": "text", "text": "What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. What
      the handbook says about example2. What the handbook says about example2. ",
      "cache_control": {"type": "ephemeral"}}]}], "tools": [{"type": "function", "function":
      {"name": "look_up", "description": "Look a topic up in the handbook.", "parameters":
      {"type": "object", "properties": {"topic": {"type": "string"}}, "required":
      ["topic"]}}}], "usage": {"include": true}}'
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36815/openrouter/v1/chat/completions
  response:
    body:
      string: '{"id":"msg_fake000003","object":"chat.completion","created":1798890965,"model":"anthropic/claude-sonnet-4.6","provider":"Anthropic","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","content":null,"tool_calls":[{"id":"toolu_turn3_3_0","type":"function","function":{"name":"look_up","arguments":"{\"topic\":\"example3\"}"}}]}}],"usage":{"prompt_tokens":2598,"completion_tokens":22,"total_tokens":2620,"prompt_tokens_details":{"cached_tokens":2276,"cache_write_tokens":322}}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:05 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "anthropic/claude-sonnet-4.6", "messages": [{"role": "system",
      "content": [{"type": "text", "text": "Answer from the handbook, and say where
      you found it. Answer from the handbook, and say where you found it. Answer from
      the handbook, and say where you found it. Answer from the handbook, and say
      where you found it. Answer from the handbook, and say where you found it. Answer
      from the handbook, and say where you found it. Answer from the handbook, and
      say where you found it. Answer from the handbook, and say where you found it.
      Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. ", "cache_control":
      {"type": "ephemeral"}}]}, {"role": "user", "content": "How do refunds work?"},
      {"role": "assistant", "tool_calls": [{"function": {"arguments": "{\"topic\":\"example1\"}",
      "name": "look_up"}, "id": "toolu_turn1_1_0", "type": "function"}]}, {"role":
      "tool", "tool_call_id": "toolu_turn1_1_0", "content": "What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. What the handbook says
      about example1. What the handbook says about example1. "}, {"role": "assistant",
      "tool_calls": [{"function": {"arguments": "{\"topic\":\"example2\"}", "name":
      "look_up"}, "id": "toolu_turn2_2_0", "type": "function"}]}, {"role": "tool",
      "tool_call_id": "toolu_turn2_2_0", "content": "What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. What the handbook says about
      example2. What the handbook says about example2. "}, {"role": "assistant", "tool_calls":
      [{"function": {"arguments": "{\"topic\":\"example3\"}", "name": "look_up"},
      "id": "toolu_turn3_3_0", "type": "function"}]}, {"role": "tool", "tool_call_id":
      "toolu_turn3_3_0", "content": [{"type": "text", "text": "What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. What the handbook says
      about example3. What the handbook says about example3. ", "cache_control": {"type":
      "ephemeral"}}]}], "tools": [{"type": "function", "function": {"name": "look_up",
      "description": "Look a topic up in the handbook.", "parameters": {"type": "object",
      "properties": {"topic": {"type": "string"}}, "required": ["topic"]}}}], "usage":
      {"include": true}}'
    headers:
      accept:
      - '*/*'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36815/openrouter/v1/chat/completions
  response:
    body:
      string: '{"id":"msg_fake000004","object":"chat.completion","created":1798890965,"model":"anthropic/claude-sonnet-4.6","provider":"Anthropic","choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"Done."}}],"usage":{"prompt_tokens":2920,"completion_tokens":8,"total_tokens":2928,"prompt_tokens_details":{"cached_tokens":2598,"cache_write_tokens":322}}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:05 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
