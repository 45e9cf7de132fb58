# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by boto3 1.45.11, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"system": [{"text": "Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. "}, {"cachePoint": {"type": "default"}}], "toolConfig":
      {"tools": [{"toolSpec": {"name": "look_up", "description": "Look a topic up
      in the handbook.", "inputSchema": {"json": {"type": "object", "properties":
      {"topic": {"type": "string"}}, "required": ["topic"]}}}}]}, "messages": [{"role":
      "user", "content": [{"text": "How do refunds work?"}, {"cachePoint": {"type":
      "default"}}]}]}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41667/model/us.anthropic.claude-sonnet-4-6/converse
  response:
    body:
      string: '{"output":{"message":{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"Considering
        what to do for request 1.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},{"toolUse":{"toolUseId":"toolu_turn1_1_0","name":"look_up","input":{"topic":"example1"}}}]}},"stopReason":"tool_use","usage":{"inputTokens":0,"outputTokens":57,"totalTokens":2013,"cacheReadInputTokens":0,"cacheWriteInputTokens":1956,"cacheDetails":[{"ttl":"5m","inputTokens":1956}]},"metrics":{"latencyMs":0}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
- request:
    body: '{"system": [{"text": "Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. "}, {"cachePoint": {"type": "default"}}], "toolConfig":
      {"tools": [{"toolSpec": {"name": "look_up", "description": "Look a topic up
      in the handbook.", "inputSchema": {"json": {"type": "object", "properties":
      {"topic": {"type": "string"}}, "required": ["topic"]}}}}]}, "messages": [{"role":
      "user", "content": [{"text": "How do refunds work?"}]}, {"role": "assistant",
      "content": [{"reasoningContent": {"reasoningText": {"text": "Considering what
      to do for request 1.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},
      {"toolUse": {"toolUseId": "toolu_turn1_1_0", "name": "look_up", "input": {"topic":
      "example1"}}}]}, {"role": "user", "content": [{"toolResult": {"toolUseId": "toolu_turn1_1_0",
      "content": [{"text": "What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. "}]}}, {"cachePoint": {"type": "default"}}]}]}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41667/model/us.anthropic.claude-sonnet-4-6/converse
  response:
    body:
      string: '{"output":{"message":{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"Considering
        what to do for request 2.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="}}},{"toolUse":{"toolUseId":"toolu_turn2_2_0","name":"look_up","input":{"topic":"example2"}}}]}},"stopReason":"tool_use","usage":{"inputTokens":0,"outputTokens":57,"totalTokens":2378,"cacheReadInputTokens":1956,"cacheWriteInputTokens":365,"cacheDetails":[{"ttl":"5m","inputTokens":365}]},"metrics":{"latencyMs":0}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
- request:
    body: '{"system": [{"text": "Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. "}, {"cachePoint": {"type": "default"}}], "toolConfig":
      {"tools": [{"toolSpec": {"name": "look_up", "description": "Look a topic up
      in the handbook.", "inputSchema": {"json": {"type": "object", "properties":
      {"topic": {"type": "string"}}, "required": ["topic"]}}}}]}, "messages": [{"role":
      "user", "content": [{"text": "How do refunds work?"}]}, {"role": "assistant",
      "content": [{"reasoningContent": {"reasoningText": {"text": "Considering what
      to do for request 1.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},
      {"toolUse": {"toolUseId": "toolu_turn1_1_0", "name": "look_up", "input": {"topic":
      "example1"}}}]}, {"role": "user", "content": [{"toolResult": {"toolUseId": "toolu_turn1_1_0",
      "content": [{"text": "What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. "}]}}]}, {"role": "assistant", "content": [{"reasoningContent":
      {"reasoningText": {"text": "Considering what to do for request 2.", "signature":
      "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="}}}, {"toolUse": {"toolUseId":
      "toolu_turn2_2_0", "name": "look_up", "input": {"topic": "example2"}}}]}, {"role":
      "user", "content": [{"toolResult": {"toolUseId": "toolu_turn2_2_0", "content":
      [{"text": "What the handbook says about example2. What the handbook says about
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
      example2. "}]}}, {"cachePoint": {"type": "default"}}]}]}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41667/model/us.anthropic.claude-sonnet-4-6/converse
  response:
    body:
      string: '{"output":{"message":{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"Considering
        what to do for request 3.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw=="}}},{"toolUse":{"toolUseId":"toolu_turn3_3_0","name":"look_up","input":{"topic":"example3"}}}]}},"stopReason":"tool_use","usage":{"inputTokens":0,"outputTokens":57,"totalTokens":2743,"cacheReadInputTokens":2321,"cacheWriteInputTokens":365,"cacheDetails":[{"ttl":"5m","inputTokens":365}]},"metrics":{"latencyMs":0}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
- request:
    body: '{"system": [{"text": "Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. Answer from the handbook, and say where you found
      it. Answer from the handbook, and say where you found it. Answer from the handbook,
      and say where you found it. "}, {"cachePoint": {"type": "default"}}], "toolConfig":
      {"tools": [{"toolSpec": {"name": "look_up", "description": "Look a topic up
      in the handbook.", "inputSchema": {"json": {"type": "object", "properties":
      {"topic": {"type": "string"}}, "required": ["topic"]}}}}]}, "messages": [{"role":
      "user", "content": [{"text": "How do refunds work?"}]}, {"role": "assistant",
      "content": [{"reasoningContent": {"reasoningText": {"text": "Considering what
      to do for request 1.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},
      {"toolUse": {"toolUseId": "toolu_turn1_1_0", "name": "look_up", "input": {"topic":
      "example1"}}}]}, {"role": "user", "content": [{"toolResult": {"toolUseId": "toolu_turn1_1_0",
      "content": [{"text": "What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. What the handbook says about example1. What the handbook
      says about example1. "}]}}]}, {"role": "assistant", "content": [{"reasoningContent":
      {"reasoningText": {"text": "Considering what to do for request 2.", "signature":
      "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="}}}, {"toolUse": {"toolUseId":
      "toolu_turn2_2_0", "name": "look_up", "input": {"topic": "example2"}}}]}, {"role":
      "user", "content": [{"toolResult": {"toolUseId": "toolu_turn2_2_0", "content":
      [{"text": "What the handbook says about example2. What the handbook says about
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
      example2. "}]}}]}, {"role": "assistant", "content": [{"reasoningContent": {"reasoningText":
      {"text": "Considering what to do for request 3.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw=="}}},
      {"toolUse": {"toolUseId": "toolu_turn3_3_0", "name": "look_up", "input": {"topic":
      "example3"}}}]}, {"role": "user", "content": [{"toolResult": {"toolUseId": "toolu_turn3_3_0",
      "content": [{"text": "What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. What the handbook says about example3. What the handbook
      says about example3. "}]}}, {"cachePoint": {"type": "default"}}]}]}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41667/model/us.anthropic.claude-sonnet-4-6/converse
  response:
    body:
      string: '{"output":{"message":{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"Considering
        what to do for request 4.","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgNA=="}}},{"text":"Done."}]}},"stopReason":"end_turn","usage":{"inputTokens":0,"outputTokens":42,"totalTokens":3093,"cacheReadInputTokens":2686,"cacheWriteInputTokens":365,"cacheDetails":[{"ttl":"5m","inputTokens":365}]},"metrics":{"latencyMs":0}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
version: 1
