# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by langchain 1.7.1, langchain-anthropic 1.9.3, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":"How do refunds
      work?"}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral","ttl":"5m"},"system":[{"type":"text","text":"Answer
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
      it. ","cache_control":{"type":"ephemeral","ttl":"5m"}}],"tools":[{"name":"look_up","input_schema":{"properties":{"topic":{"type":"string"}},"required":["topic"],"type":"object"},"description":"Look
      a topic up in the handbook.","cache_control":{"type":"ephemeral","ttl":"5m"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:33933/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000001","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 1.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="},{"type":"tool_use","id":"toolu_turn1_1_0","name":"look_up","input":{"topic":"example1"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":1954,"cache_read_input_tokens":0,"cache_creation":{"ephemeral_5m_input_tokens":1954,"ephemeral_1h_input_tokens":0},"output_tokens":57}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:03 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":"How do refunds
      work?"},{"role":"assistant","content":[{"signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ==","thinking":"Considering
      what to do for request 1.","type":"thinking"},{"type":"tool_use","name":"look_up","input":{"topic":"example1"},"id":"toolu_turn1_1_0"}]},{"role":"user","content":[{"type":"tool_result","content":"What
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
      the handbook says about example1. What the handbook says about example1. ","tool_use_id":"toolu_turn1_1_0","is_error":false}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral","ttl":"5m"},"system":[{"type":"text","text":"Answer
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
      it. ","cache_control":{"type":"ephemeral","ttl":"5m"}}],"tools":[{"name":"look_up","input_schema":{"properties":{"topic":{"type":"string"}},"required":["topic"],"type":"object"},"description":"Look
      a topic up in the handbook.","cache_control":{"type":"ephemeral","ttl":"5m"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:33933/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000002","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 2.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="},{"type":"tool_use","id":"toolu_turn2_2_0","name":"look_up","input":{"topic":"example2"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":1954,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":57}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:03 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":"How do refunds
      work?"},{"role":"assistant","content":[{"signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ==","thinking":"Considering
      what to do for request 1.","type":"thinking"},{"type":"tool_use","name":"look_up","input":{"topic":"example1"},"id":"toolu_turn1_1_0"}]},{"role":"user","content":[{"type":"tool_result","content":"What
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
      the handbook says about example1. What the handbook says about example1. ","tool_use_id":"toolu_turn1_1_0","is_error":false}]},{"role":"assistant","content":[{"signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg==","thinking":"Considering
      what to do for request 2.","type":"thinking"},{"type":"tool_use","name":"look_up","input":{"topic":"example2"},"id":"toolu_turn2_2_0"}]},{"role":"user","content":[{"type":"tool_result","content":"What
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
      the handbook says about example2. What the handbook says about example2. ","tool_use_id":"toolu_turn2_2_0","is_error":false}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral","ttl":"5m"},"system":[{"type":"text","text":"Answer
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
      it. ","cache_control":{"type":"ephemeral","ttl":"5m"}}],"tools":[{"name":"look_up","input_schema":{"properties":{"topic":{"type":"string"}},"required":["topic"],"type":"object"},"description":"Look
      a topic up in the handbook.","cache_control":{"type":"ephemeral","ttl":"5m"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:33933/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000003","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 3.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw=="},{"type":"tool_use","id":"toolu_turn3_3_0","name":"look_up","input":{"topic":"example3"}}],"stop_reason":"tool_use","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2307,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":57}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:03 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":"How do refunds
      work?"},{"role":"assistant","content":[{"signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ==","thinking":"Considering
      what to do for request 1.","type":"thinking"},{"type":"tool_use","name":"look_up","input":{"topic":"example1"},"id":"toolu_turn1_1_0"}]},{"role":"user","content":[{"type":"tool_result","content":"What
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
      the handbook says about example1. What the handbook says about example1. ","tool_use_id":"toolu_turn1_1_0","is_error":false}]},{"role":"assistant","content":[{"signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg==","thinking":"Considering
      what to do for request 2.","type":"thinking"},{"type":"tool_use","name":"look_up","input":{"topic":"example2"},"id":"toolu_turn2_2_0"}]},{"role":"user","content":[{"type":"tool_result","content":"What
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
      the handbook says about example2. What the handbook says about example2. ","tool_use_id":"toolu_turn2_2_0","is_error":false}]},{"role":"assistant","content":[{"signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw==","thinking":"Considering
      what to do for request 3.","type":"thinking"},{"type":"tool_use","name":"look_up","input":{"topic":"example3"},"id":"toolu_turn3_3_0"}]},{"role":"user","content":[{"type":"tool_result","content":"What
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
      the handbook says about example3. What the handbook says about example3. ","tool_use_id":"toolu_turn3_3_0","is_error":false}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral","ttl":"5m"},"system":[{"type":"text","text":"Answer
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
      it. ","cache_control":{"type":"ephemeral","ttl":"5m"}}],"tools":[{"name":"look_up","input_schema":{"properties":{"topic":{"type":"string"}},"required":["topic"],"type":"object"},"description":"Look
      a topic up in the handbook.","cache_control":{"type":"ephemeral","ttl":"5m"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2023-06-01'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:33933/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000004","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"Considering
        what to do for request 4.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgNA=="},{"type":"text","text":"Done."}],"stop_reason":"end_turn","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2660,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":42}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:03 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
