# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by anthropic 2.25.0, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":"How do refunds
      work?"}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"system":"Answer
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
      it. ","thread":{"type":"create"},"tools":[{"name":"look_up","description":"Look
      a topic up in the handbook.","input_schema":{"additionalProperties":false,"properties":{"topic":{"title":"Topic","type":"string"}},"required":["topic"],"type":"object"}}]}'
    headers:
      accept:
      - application/json
      anthropic-beta:
      - message-threads-2026-08-12
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:41625/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000001","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 1.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="},{"type":"tool_use","id":"toolu_turn1_1_0","name":"look_up","input":{"topic":"example1"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":1965,"cache_read_input_tokens":0,"cache_creation":{"ephemeral_5m_input_tokens":1965,"ephemeral_1h_input_tokens":0},"output_tokens":57}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_turn1_1_0","content":"What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. What
      the handbook says about example1. What the handbook says about example1. "}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"thread":{"type":"continue","previous_message_id":"msg_fake000001"}}'
    headers:
      accept:
      - application/json
      anthropic-beta:
      - message-threads-2026-08-12
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:41625/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000002","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 2.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="},{"type":"tool_use","id":"toolu_turn2_2_0","name":"look_up","input":{"topic":"example2"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":1965,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":57}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_turn2_2_0","content":"What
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
      the handbook says about example2. What the handbook says about example2. "}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"thread":{"type":"continue","previous_message_id":"msg_fake000002"}}'
    headers:
      accept:
      - application/json
      anthropic-beta:
      - message-threads-2026-08-12
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:41625/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000003","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 3.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw=="},{"type":"tool_use","id":"toolu_turn3_3_0","name":"look_up","input":{"topic":"example3"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2318,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":57}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_turn3_3_0","content":"What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. What
      the handbook says about example3. What the handbook says about example3. "}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"thread":{"type":"continue","previous_message_id":"msg_fake000003"}}'
    headers:
      accept:
      - application/json
      anthropic-beta:
      - message-threads-2026-08-12
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:41625/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000004","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 4.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgNA=="},{"type":"text","text":"Done."}],"stop_reason":"end_turn","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2671,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":42}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
