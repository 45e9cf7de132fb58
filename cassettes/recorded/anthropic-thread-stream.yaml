# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by anthropic 2.25.0, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"max_tokens":1024,"messages":[{"role":"user","content":"How do refunds
      work?"}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"stream":true,"system":"Answer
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
    uri: http://127.0.0.1:34563/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_fake000001","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[],"stop_reason":null,"stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":1965,"cache_read_input_tokens":0,"cache_creation":{"ephemeral_5m_input_tokens":1965,"ephemeral_1h_input_tokens":0},"output_tokens":1}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Considering
        what t"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"o
        do for request 1."}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: content_block_start

        data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"toolu_turn1_1_0","name":"look_up","input":{}}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"topic\":\""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"example1\"}"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":1}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"input_tokens":0,"cache_creation_input_tokens":1965,"cache_read_input_tokens":0,"output_tokens":57}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      content-type:
      - text/event-stream; charset=utf-8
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
      the handbook says about example1. What the handbook says about example1. "}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"stream":true,"thread":{"type":"continue","previous_message_id":"msg_fake000001"}}'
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
    uri: http://127.0.0.1:34563/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_fake000002","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[],"stop_reason":null,"stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":1965,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":1}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Considering
        what t"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"o
        do for request 2."}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: content_block_start

        data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"toolu_turn2_2_0","name":"look_up","input":{}}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"topic\":\""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"example2\"}"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":1}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":1965,"output_tokens":57}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      content-type:
      - text/event-stream; charset=utf-8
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
      the handbook says about example2. What the handbook says about example2. "}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"stream":true,"thread":{"type":"continue","previous_message_id":"msg_fake000002"}}'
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
    uri: http://127.0.0.1:34563/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_fake000003","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[],"stop_reason":null,"stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2318,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":1}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Considering
        what t"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"o
        do for request 3."}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw=="}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: content_block_start

        data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"toolu_turn3_3_0","name":"look_up","input":{}}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"topic\":\""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"example3\"}"}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":1}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"tool_use","stop_sequence":null},"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2318,"output_tokens":57}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      content-type:
      - text/event-stream; charset=utf-8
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
      the handbook says about example3. What the handbook says about example3. "}]}],"model":"claude-sonnet-4-6","cache_control":{"type":"ephemeral"},"stream":true,"thread":{"type":"continue","previous_message_id":"msg_fake000003"}}'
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
    uri: http://127.0.0.1:34563/v1/messages
  response:
    body:
      string: 'event: message_start

        data: {"type":"message_start","message":{"id":"msg_fake000004","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[],"stop_reason":null,"stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2671,"cache_creation":{"ephemeral_5m_input_tokens":353,"ephemeral_1h_input_tokens":0},"output_tokens":1}}}


        event: content_block_start

        data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Considering
        what t"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"o
        do for request 4."}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgNA=="}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":0}


        event: content_block_start

        data: {"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Do"}}


        event: content_block_delta

        data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"ne."}}


        event: content_block_stop

        data: {"type":"content_block_stop","index":1}


        event: message_delta

        data: {"type":"message_delta","delta":{"stop_reason":"end_turn","stop_sequence":null},"usage":{"input_tokens":0,"cache_creation_input_tokens":353,"cache_read_input_tokens":2671,"output_tokens":42}}


        event: message_stop

        data: {"type":"message_stop"}


        '
    headers:
      content-type:
      - text/event-stream; charset=utf-8
      date:
      - Sat, 02 Jan 2027 11:56:01 GMT
      server:
      - pytest-cachecheck fake provider
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
