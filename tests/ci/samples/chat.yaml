# Sent by the anthropic SDK, recorded by vcrpy, and answered by this project's fake provider.
interactions:
- request:
    body: '{"max_tokens":64,"messages":[{"role":"user","content":[{"type":"text","text":"One","cache_control":{"type":"ephemeral"}}]}],"model":"claude-sonnet-4-6","system":[{"type":"text","text":"Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. ","cache_control":{"type":"ephemeral"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36077/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000007","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":0,"cache_read_input_tokens":3610,"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":0},"output_tokens":8}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:44:48 GMT
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":64,"messages":[{"role":"user","content":[{"type":"text","text":"One","cache_control":{"type":"ephemeral"}}]},{"role":"assistant","content":"Done."},{"role":"user","content":[{"type":"text","text":"Two","cache_control":{"type":"ephemeral"}}]}],"model":"claude-sonnet-4-6","system":[{"type":"text","text":"Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. ","cache_control":{"type":"ephemeral"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36077/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000008","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":0,"cache_read_input_tokens":3622,"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":0},"output_tokens":8}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:44:48 GMT
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
- request:
    body: '{"max_tokens":64,"messages":[{"role":"user","content":"One"},{"role":"assistant","content":"Done."},{"role":"user","content":[{"type":"text","text":"Two","cache_control":{"type":"ephemeral"}}]},{"role":"assistant","content":"Done."},{"role":"user","content":[{"type":"text","text":"Three","cache_control":{"type":"ephemeral"}}]}],"model":"claude-sonnet-4-6","system":[{"type":"text","text":"Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. Answer from the manual. Answer from
      the manual. Answer from the manual. Answer from the manual. Answer from the
      manual. Answer from the manual. Answer from the manual. Answer from the manual.
      Answer from the manual. Answer from the manual. Answer from the manual. Answer
      from the manual. Answer from the manual. ","cache_control":{"type":"ephemeral"}}]}'
    headers:
      accept:
      - application/json
      anthropic-version:
      - '2026-10-21'
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:36077/v1/messages
  response:
    body:
      string: '{"id":"msg_fake000009","type":"message","role":"assistant","model":"claude-sonnet-4-6","content":[{"type":"text","text":"Done."}],"stop_reason":"end_turn","stop_sequence":null,"diagnostics":null,"usage":{"input_tokens":0,"cache_creation_input_tokens":0,"cache_read_input_tokens":3634,"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":0},"output_tokens":8}}'
    headers:
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 11:44:48 GMT
    http_version: HTTP/1.1
    status:
      code: 200
      message: OK
version: 1
