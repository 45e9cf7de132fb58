# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by litellm 1.115.1, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content":
      [{"type": "text", "text": "How do refunds work?", "cache_control": {"type":
      "ephemeral"}}]}], "tools": [{"name": "look_up", "input_schema": {"type": "object",
      "properties": {"topic": {"type": "string"}}, "required": ["topic"]}, "type":
      "custom", "description": "Look a topic up in the handbook."}], "system": [{"type":
      "text", "text": "Answer from the handbook, and say where you found it. Answer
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
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. ", "cache_control": {"type": "ephemeral"}}], "max_tokens":
      128000}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:46463/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000001","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"tool_use","id":"toolu_turn1_1_0","name":"look_up","input":{"topic":"example1"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":1954,"cache_read_input_tokens":0,"cache_creation":{"ephemeral_5m_input_tokens":1954,"ephemeral_1h_input_tokens":0},"output_tokens":22}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:04 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content":
      [{"type": "text", "text": "How do refunds work?"}]}, {"role": "assistant", "content":
      [{"type": "tool_use", "id": "toolu_turn1_1_0", "name": "look_up", "input": {"topic":
      "example1"}}]}, {"role": "user", "content": [{"type": "tool_result", "tool_use_id":
      "toolu_turn1_1_0", "content": "What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. ", "cache_control": {"type": "ephemeral"}}]}],
      "tools": [{"name": "look_up", "input_schema": {"type": "object", "properties":
      {"topic": {"type": "string"}}, "required": ["topic"]}, "type": "custom", "description":
      "Look a topic up in the handbook."}], "system": [{"type": "text", "text": "Answer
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
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. ", "cache_control": {"type": "ephemeral"}}], "max_tokens": 128000}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:46463/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000002","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"tool_use","id":"toolu_turn2_2_0","name":"look_up","input":{"topic":"example2"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":323,"cache_read_input_tokens":1954,"cache_creation":{"ephemeral_5m_input_tokens":323,"ephemeral_1h_input_tokens":0},"output_tokens":22}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:04 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content":
      [{"type": "text", "text": "How do refunds work?"}]}, {"role": "assistant", "content":
      [{"type": "tool_use", "id": "toolu_turn1_1_0", "name": "look_up", "input": {"topic":
      "example1"}}]}, {"role": "user", "content": [{"type": "tool_result", "tool_use_id":
      "toolu_turn1_1_0", "content": "What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. "}]}, {"role": "assistant", "content": [{"type":
      "tool_use", "id": "toolu_turn2_2_0", "name": "look_up", "input": {"topic": "example2"}}]},
      {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_turn2_2_0",
      "content": "What the handbook says about example2. What the handbook says about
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
      example2. ", "cache_control": {"type": "ephemeral"}}]}], "tools": [{"name":
      "look_up", "input_schema": {"type": "object", "properties": {"topic": {"type":
      "string"}}, "required": ["topic"]}, "type": "custom", "description": "Look a
      topic up in the handbook."}], "system": [{"type": "text", "text": "Answer from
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
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. ", "cache_control": {"type": "ephemeral"}}], "max_tokens": 128000}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:46463/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000003","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"tool_use","id":"toolu_turn3_3_0","name":"look_up","input":{"topic":"example3"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":323,"cache_read_input_tokens":2277,"cache_creation":{"ephemeral_5m_input_tokens":323,"ephemeral_1h_input_tokens":0},"output_tokens":22}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:04 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content":
      [{"type": "text", "text": "How do refunds work?"}]}, {"role": "assistant", "content":
      [{"type": "tool_use", "id": "toolu_turn1_1_0", "name": "look_up", "input": {"topic":
      "example1"}}]}, {"role": "user", "content": [{"type": "tool_result", "tool_use_id":
      "toolu_turn1_1_0", "content": "What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. What the handbook says about example1. What the
      handbook says about example1. "}]}, {"role": "assistant", "content": [{"type":
      "tool_use", "id": "toolu_turn2_2_0", "name": "look_up", "input": {"topic": "example2"}}]},
      {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_turn2_2_0",
      "content": "What the handbook says about example2. What the handbook says about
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
      example2. "}]}, {"role": "assistant", "content": [{"type": "tool_use", "id":
      "toolu_turn3_3_0", "name": "look_up", "input": {"topic": "example3"}}]}, {"role":
      "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_turn3_3_0",
      "content": "What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. What the handbook says about example3. What the handbook says about
      example3. ", "cache_control": {"type": "ephemeral"}}]}], "tools": [{"name":
      "look_up", "input_schema": {"type": "object", "properties": {"topic": {"type":
      "string"}}, "required": ["topic"]}, "type": "custom", "description": "Look a
      topic up in the handbook."}], "system": [{"type": "text", "text": "Answer from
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
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. ", "cache_control": {"type": "ephemeral"}}], "max_tokens": 128000}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:46463/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000004","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":323,"cache_read_input_tokens":2600,"cache_creation":{"ephemeral_5m_input_tokens":323,"ephemeral_1h_input_tokens":0},"output_tokens":8}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:04 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
