# Answered by pytest-cachecheck's fake provider, not by a real one: its token counts are estimates.
# Sent by strands-agents 1.72.0, and recorded by `python -m examples.frameworks.record`.
interactions:
- request:
    body: '{"messages": [{"content": [{"text": "How do refunds work?"}, {"cachePoint":
      {"type": "default"}}], "role": "user"}], "system": [{"text": "Answer from the
      handbook, and say where you found it. Answer from the handbook, and say where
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
      it. "}, {"cachePoint": {"type": "default"}}], "toolConfig": {"tools": [{"toolSpec":
      {"name": "look_up", "description": "Look a topic up in the handbook.", "inputSchema":
      {"json": {"properties": {"topic": {"description": "Parameter topic", "type":
      "string"}}, "required": ["topic"], "type": "object"}}}}, {"cachePoint": {"type":
      "default"}}], "toolChoice": {"auto": {}}}, "inferenceConfig": {"maxTokens":
      128000}}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41527/model/us.anthropic.claude-sonnet-4-6/converse-stream
  response:
    body:
      string: !!binary |
        AAAAdgAAAFKW1freCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ImFzc2lzdGFudCJ9
        b6jFmQAAALkAAABXjfpxWws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50
        LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJs
        b2NrSW5kZXgiOjAsImRlbHRhIjp7InJlYXNvbmluZ0NvbnRlbnQiOnsidGV4dCI6IkNvbnNpZGVy
        aW5nIHdoYXQgdCJ9fX1NxwQzAAAAugAAAFfKWguLCzpldmVudC10eXBlBwARY29udGVudEJsb2Nr
        RGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2
        ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29uaW5nQ29udGVudCI6eyJ0
        ZXh0IjoibyBkbyBmb3IgcmVxdWVzdCAxLiJ9fX3fsWgvAAAA4AAAAFe4+dzhCzpldmVudC10eXBl
        BwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29u
        aW5nQ29udGVudCI6eyJzaWduYXR1cmUiOiJjMmxuYm1Wa0lHSjVJSFJvWlNCbVlXdGxJSEJ5YjNa
        cFpHVnlMQ0JoYm5OM1pYSWdNUT09In19fTjW4pkAAAB9AAAAVuZoD9YLOmV2ZW50LXR5cGUHABBj
        b250ZW50QmxvY2tTdG9wDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdl
        LXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjB9sy5NNAAAAMMAAABXPpiJNQs6ZXZl
        bnQtdHlwZQcAEWNvbnRlbnRCbG9ja1N0YXJ0DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9q
        c29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjEsInN0YXJ0Ijp7
        InRvb2xVc2UiOnsidG9vbFVzZUlkIjoidG9vbHVfdHVybjFfMV8wIiwibmFtZSI6Imxvb2tfdXAi
        fX190zi8MQAAAKwAAABXJfppqQs6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250
        ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVu
        dEJsb2NrSW5kZXgiOjEsImRlbHRhIjp7InRvb2xVc2UiOnsiaW5wdXQiOiJ7XCJ0b3BpY1wiOlwi
        In19fcFyP2wAAACqAAAAV6q6nAkLOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tEZWx0YQ06Y29u
        dGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRl
        bnRCbG9ja0luZGV4IjoxLCJkZWx0YSI6eyJ0b29sVXNlIjp7ImlucHV0IjoiZXhhbXBsZTFcIn0i
        fX19pJRsfQAAAH0AAABW5mgP1gs6ZXZlbnQtdHlwZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRl
        bnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50
        QmxvY2tJbmRleCI6MX2qNXx1AAAAegAAAFHKLEZlCzpldmVudC10eXBlBwALbWVzc2FnZVN0b3AN
        OmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJz
        dG9wUmVhc29uIjoidG9vbF91c2UifZ3LKYEAAAEfAAAATt2qYAgLOmV2ZW50LXR5cGUHAAhtZXRh
        ZGF0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZl
        bnR7InVzYWdlIjp7ImlucHV0VG9rZW5zIjowLCJvdXRwdXRUb2tlbnMiOjU3LCJ0b3RhbFRva2Vu
        cyI6MjAyMSwiY2FjaGVSZWFkSW5wdXRUb2tlbnMiOjAsImNhY2hlV3JpdGVJbnB1dFRva2VucyI6
        MTk2NCwiY2FjaGVEZXRhaWxzIjpbeyJ0dGwiOiI1bSIsImlucHV0VG9rZW5zIjoxOTY0fV19LCJt
        ZXRyaWNzIjp7ImxhdGVuY3lNcyI6MH19rvTTOA==
    headers:
      content-type:
      - application/vnd.amazon.eventstream
      date:
      - Sat, 02 Jan 2027 11:56:06 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
- request:
    body: '{"messages": [{"content": [{"text": "How do refunds work?"}], "role": "user"},
      {"content": [{"reasoningContent": {"reasoningText": {"text": "Considering what
      to do for request 1.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},
      {"toolUse": {"input": {"topic": "example1"}, "name": "look_up", "toolUseId":
      "toolu_turn1_1_0"}}], "role": "assistant"}, {"content": [{"toolResult": {"content":
      [{"text": "What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. "}], "toolUseId": "toolu_turn1_1_0", "status": "success"}}, {"cachePoint":
      {"type": "default"}}], "role": "user"}], "system": [{"text": "Answer from the
      handbook, and say where you found it. Answer from the handbook, and say where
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
      it. "}, {"cachePoint": {"type": "default"}}], "toolConfig": {"tools": [{"toolSpec":
      {"name": "look_up", "description": "Look a topic up in the handbook.", "inputSchema":
      {"json": {"properties": {"topic": {"description": "Parameter topic", "type":
      "string"}}, "required": ["topic"], "type": "object"}}}}, {"cachePoint": {"type":
      "default"}}], "toolChoice": {"auto": {}}}, "inferenceConfig": {"maxTokens":
      128000}}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41527/model/us.anthropic.claude-sonnet-4-6/converse-stream
  response:
    body:
      string: !!binary |
        AAAAdgAAAFKW1freCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ImFzc2lzdGFudCJ9
        b6jFmQAAALkAAABXjfpxWws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50
        LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJs
        b2NrSW5kZXgiOjAsImRlbHRhIjp7InJlYXNvbmluZ0NvbnRlbnQiOnsidGV4dCI6IkNvbnNpZGVy
        aW5nIHdoYXQgdCJ9fX1NxwQzAAAAugAAAFfKWguLCzpldmVudC10eXBlBwARY29udGVudEJsb2Nr
        RGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2
        ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29uaW5nQ29udGVudCI6eyJ0
        ZXh0IjoibyBkbyBmb3IgcmVxdWVzdCAyLiJ9fX1ZJRqBAAAA4AAAAFe4+dzhCzpldmVudC10eXBl
        BwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29u
        aW5nQ29udGVudCI6eyJzaWduYXR1cmUiOiJjMmxuYm1Wa0lHSjVJSFJvWlNCbVlXdGxJSEJ5YjNa
        cFpHVnlMQ0JoYm5OM1pYSWdNZz09In19ffNlcvEAAAB9AAAAVuZoD9YLOmV2ZW50LXR5cGUHABBj
        b250ZW50QmxvY2tTdG9wDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdl
        LXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjB9sy5NNAAAAMMAAABXPpiJNQs6ZXZl
        bnQtdHlwZQcAEWNvbnRlbnRCbG9ja1N0YXJ0DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9q
        c29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjEsInN0YXJ0Ijp7
        InRvb2xVc2UiOnsidG9vbFVzZUlkIjoidG9vbHVfdHVybjJfMl8wIiwibmFtZSI6Imxvb2tfdXAi
        fX19eXH44QAAAKwAAABXJfppqQs6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250
        ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVu
        dEJsb2NrSW5kZXgiOjEsImRlbHRhIjp7InRvb2xVc2UiOnsiaW5wdXQiOiJ7XCJ0b3BpY1wiOlwi
        In19fcFyP2wAAACqAAAAV6q6nAkLOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tEZWx0YQ06Y29u
        dGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRl
        bnRCbG9ja0luZGV4IjoxLCJkZWx0YSI6eyJ0b29sVXNlIjp7ImlucHV0IjoiZXhhbXBsZTJcIn0i
        fX19KhtrngAAAH0AAABW5mgP1gs6ZXZlbnQtdHlwZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRl
        bnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50
        QmxvY2tJbmRleCI6MX2qNXx1AAAAegAAAFHKLEZlCzpldmVudC10eXBlBwALbWVzc2FnZVN0b3AN
        OmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJz
        dG9wUmVhc29uIjoidG9vbF91c2UifZ3LKYEAAAEgAAAATv7bT18LOmV2ZW50LXR5cGUHAAhtZXRh
        ZGF0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZl
        bnR7InVzYWdlIjp7ImlucHV0VG9rZW5zIjowLCJvdXRwdXRUb2tlbnMiOjU3LCJ0b3RhbFRva2Vu
        cyI6MjM4NiwiY2FjaGVSZWFkSW5wdXRUb2tlbnMiOjE5NjQsImNhY2hlV3JpdGVJbnB1dFRva2Vu
        cyI6MzY1LCJjYWNoZURldGFpbHMiOlt7InR0bCI6IjVtIiwiaW5wdXRUb2tlbnMiOjM2NX1dfSwi
        bWV0cmljcyI6eyJsYXRlbmN5TXMiOjB9fS6DomU=
    headers:
      content-type:
      - application/vnd.amazon.eventstream
      date:
      - Sat, 02 Jan 2027 11:56:06 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
- request:
    body: '{"messages": [{"content": [{"text": "How do refunds work?"}], "role": "user"},
      {"content": [{"reasoningContent": {"reasoningText": {"text": "Considering what
      to do for request 1.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},
      {"toolUse": {"input": {"topic": "example1"}, "name": "look_up", "toolUseId":
      "toolu_turn1_1_0"}}], "role": "assistant"}, {"content": [{"toolResult": {"content":
      [{"text": "What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. "}], "toolUseId": "toolu_turn1_1_0", "status": "success"}}], "role":
      "user"}, {"content": [{"reasoningContent": {"reasoningText": {"text": "Considering
      what to do for request 2.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="}}},
      {"toolUse": {"input": {"topic": "example2"}, "name": "look_up", "toolUseId":
      "toolu_turn2_2_0"}}], "role": "assistant"}, {"content": [{"toolResult": {"content":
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
      example2. "}], "toolUseId": "toolu_turn2_2_0", "status": "success"}}, {"cachePoint":
      {"type": "default"}}], "role": "user"}], "system": [{"text": "Answer from the
      handbook, and say where you found it. Answer from the handbook, and say where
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
      it. "}, {"cachePoint": {"type": "default"}}], "toolConfig": {"tools": [{"toolSpec":
      {"name": "look_up", "description": "Look a topic up in the handbook.", "inputSchema":
      {"json": {"properties": {"topic": {"description": "Parameter topic", "type":
      "string"}}, "required": ["topic"], "type": "object"}}}}, {"cachePoint": {"type":
      "default"}}], "toolChoice": {"auto": {}}}, "inferenceConfig": {"maxTokens":
      128000}}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41527/model/us.anthropic.claude-sonnet-4-6/converse-stream
  response:
    body:
      string: !!binary |
        AAAAdgAAAFKW1freCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ImFzc2lzdGFudCJ9
        b6jFmQAAALkAAABXjfpxWws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50
        LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJs
        b2NrSW5kZXgiOjAsImRlbHRhIjp7InJlYXNvbmluZ0NvbnRlbnQiOnsidGV4dCI6IkNvbnNpZGVy
        aW5nIHdoYXQgdCJ9fX1NxwQzAAAAugAAAFfKWguLCzpldmVudC10eXBlBwARY29udGVudEJsb2Nr
        RGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2
        ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29uaW5nQ29udGVudCI6eyJ0
        ZXh0IjoibyBkbyBmb3IgcmVxdWVzdCAzLiJ9fX2SeckkAAAA4AAAAFe4+dzhCzpldmVudC10eXBl
        BwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29u
        aW5nQ29udGVudCI6eyJzaWduYXR1cmUiOiJjMmxuYm1Wa0lHSjVJSFJvWlNCbVlXdGxJSEJ5YjNa
        cFpHVnlMQ0JoYm5OM1pYSWdNdz09In19fZS77j8AAAB9AAAAVuZoD9YLOmV2ZW50LXR5cGUHABBj
        b250ZW50QmxvY2tTdG9wDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdl
        LXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjB9sy5NNAAAAMMAAABXPpiJNQs6ZXZl
        bnQtdHlwZQcAEWNvbnRlbnRCbG9ja1N0YXJ0DTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9q
        c29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjEsInN0YXJ0Ijp7
        InRvb2xVc2UiOnsidG9vbFVzZUlkIjoidG9vbHVfdHVybjNfM18wIiwibmFtZSI6Imxvb2tfdXAi
        fX19H0k7UQAAAKwAAABXJfppqQs6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250
        ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVu
        dEJsb2NrSW5kZXgiOjEsImRlbHRhIjp7InRvb2xVc2UiOnsiaW5wdXQiOiJ7XCJ0b3BpY1wiOlwi
        In19fcFyP2wAAACqAAAAV6q6nAkLOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tEZWx0YQ06Y29u
        dGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7ImNvbnRl
        bnRCbG9ja0luZGV4IjoxLCJkZWx0YSI6eyJ0b29sVXNlIjp7ImlucHV0IjoiZXhhbXBsZTNcIn0i
        fX195rFrAAAAAH0AAABW5mgP1gs6ZXZlbnQtdHlwZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRl
        bnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50
        QmxvY2tJbmRleCI6MX2qNXx1AAAAegAAAFHKLEZlCzpldmVudC10eXBlBwALbWVzc2FnZVN0b3AN
        OmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJz
        dG9wUmVhc29uIjoidG9vbF91c2UifZ3LKYEAAAEgAAAATv7bT18LOmV2ZW50LXR5cGUHAAhtZXRh
        ZGF0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZl
        bnR7InVzYWdlIjp7ImlucHV0VG9rZW5zIjowLCJvdXRwdXRUb2tlbnMiOjU3LCJ0b3RhbFRva2Vu
        cyI6Mjc1MSwiY2FjaGVSZWFkSW5wdXRUb2tlbnMiOjIzMjksImNhY2hlV3JpdGVJbnB1dFRva2Vu
        cyI6MzY1LCJjYWNoZURldGFpbHMiOlt7InR0bCI6IjVtIiwiaW5wdXRUb2tlbnMiOjM2NX1dfSwi
        bWV0cmljcyI6eyJsYXRlbmN5TXMiOjB9fQimTrA=
    headers:
      content-type:
      - application/vnd.amazon.eventstream
      date:
      - Sat, 02 Jan 2027 11:56:06 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
- request:
    body: '{"messages": [{"content": [{"text": "How do refunds work?"}], "role": "user"},
      {"content": [{"reasoningContent": {"reasoningText": {"text": "Considering what
      to do for request 1.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMQ=="}}},
      {"toolUse": {"input": {"topic": "example1"}, "name": "look_up", "toolUseId":
      "toolu_turn1_1_0"}}], "role": "assistant"}, {"content": [{"toolResult": {"content":
      [{"text": "What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. What the handbook says about example1. What the handbook says about
      example1. "}], "toolUseId": "toolu_turn1_1_0", "status": "success"}}], "role":
      "user"}, {"content": [{"reasoningContent": {"reasoningText": {"text": "Considering
      what to do for request 2.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMg=="}}},
      {"toolUse": {"input": {"topic": "example2"}, "name": "look_up", "toolUseId":
      "toolu_turn2_2_0"}}], "role": "assistant"}, {"content": [{"toolResult": {"content":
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
      example2. "}], "toolUseId": "toolu_turn2_2_0", "status": "success"}}], "role":
      "user"}, {"content": [{"reasoningContent": {"reasoningText": {"text": "Considering
      what to do for request 3.", "signature": "c2lnbmVkIGJ5IHRoZSBmYWtlIHByb3ZpZGVyLCBhbnN3ZXIgMw=="}}},
      {"toolUse": {"input": {"topic": "example3"}, "name": "look_up", "toolUseId":
      "toolu_turn3_3_0"}}], "role": "assistant"}, {"content": [{"toolResult": {"content":
      [{"text": "What the handbook says about example3. What the handbook says about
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
      example3. "}], "toolUseId": "toolu_turn3_3_0", "status": "success"}}, {"cachePoint":
      {"type": "default"}}], "role": "user"}], "system": [{"text": "Answer from the
      handbook, and say where you found it. Answer from the handbook, and say where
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
      it. "}, {"cachePoint": {"type": "default"}}], "toolConfig": {"tools": [{"toolSpec":
      {"name": "look_up", "description": "Look a topic up in the handbook.", "inputSchema":
      {"json": {"properties": {"topic": {"description": "Parameter topic", "type":
      "string"}}, "required": ["topic"], "type": "object"}}}}, {"cachePoint": {"type":
      "default"}}], "toolChoice": {"auto": {}}}, "inferenceConfig": {"maxTokens":
      128000}}'
    headers:
      Content-Type:
      - !!binary |
        YXBwbGljYXRpb24vanNvbg==
    method: POST
    uri: http://127.0.0.1:41527/model/us.anthropic.claude-sonnet-4-6/converse-stream
  response:
    body:
      string: !!binary |
        AAAAdgAAAFKW1freCzpldmVudC10eXBlBwAMbWVzc2FnZVN0YXJ0DTpjb250ZW50LXR5cGUHABBh
        cHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsicm9sZSI6ImFzc2lzdGFudCJ9
        b6jFmQAAALkAAABXjfpxWws6ZXZlbnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50
        LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJs
        b2NrSW5kZXgiOjAsImRlbHRhIjp7InJlYXNvbmluZ0NvbnRlbnQiOnsidGV4dCI6IkNvbnNpZGVy
        aW5nIHdoYXQgdCJ9fX1NxwQzAAAAugAAAFfKWguLCzpldmVudC10eXBlBwARY29udGVudEJsb2Nr
        RGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2
        ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29uaW5nQ29udGVudCI6eyJ0
        ZXh0IjoibyBkbyBmb3IgcmVxdWVzdCA0LiJ9fX2PfPmcAAAA4AAAAFe4+dzhCzpldmVudC10eXBl
        BwARY29udGVudEJsb2NrRGVsdGENOmNvbnRlbnQtdHlwZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1l
        c3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6MCwiZGVsdGEiOnsicmVhc29u
        aW5nQ29udGVudCI6eyJzaWduYXR1cmUiOiJjMmxuYm1Wa0lHSjVJSFJvWlNCbVlXdGxJSEJ5YjNa
        cFpHVnlMQ0JoYm5OM1pYSWdOQT09In19fdGHebQAAAB9AAAAVuZoD9YLOmV2ZW50LXR5cGUHABBj
        b250ZW50QmxvY2tTdG9wDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9qc29uDTptZXNzYWdl
        LXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjB9sy5NNAAAAJQAAABXtKua7gs6ZXZl
        bnQtdHlwZQcAEWNvbnRlbnRCbG9ja0RlbHRhDTpjb250ZW50LXR5cGUHABBhcHBsaWNhdGlvbi9q
        c29uDTptZXNzYWdlLXR5cGUHAAVldmVudHsiY29udGVudEJsb2NrSW5kZXgiOjEsImRlbHRhIjp7
        InRleHQiOiJEbyJ9fX4qka0AAACVAAAAV4nLs14LOmV2ZW50LXR5cGUHABFjb250ZW50QmxvY2tE
        ZWx0YQ06Y29udGVudC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZl
        bnR7ImNvbnRlbnRCbG9ja0luZGV4IjoxLCJkZWx0YSI6eyJ0ZXh0IjoibmUuIn19IXBB5QAAAH0A
        AABW5mgP1gs6ZXZlbnQtdHlwZQcAEGNvbnRlbnRCbG9ja1N0b3ANOmNvbnRlbnQtdHlwZQcAEGFw
        cGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJjb250ZW50QmxvY2tJbmRleCI6
        MX2qNXx1AAAAegAAAFHKLEZlCzpldmVudC10eXBlBwALbWVzc2FnZVN0b3ANOmNvbnRlbnQtdHlw
        ZQcAEGFwcGxpY2F0aW9uL2pzb24NOm1lc3NhZ2UtdHlwZQcABWV2ZW50eyJzdG9wUmVhc29uIjoi
        ZW5kX3R1cm4ifV+/CfwAAAEgAAAATv7bT18LOmV2ZW50LXR5cGUHAAhtZXRhZGF0YQ06Y29udGVu
        dC10eXBlBwAQYXBwbGljYXRpb24vanNvbg06bWVzc2FnZS10eXBlBwAFZXZlbnR7InVzYWdlIjp7
        ImlucHV0VG9rZW5zIjowLCJvdXRwdXRUb2tlbnMiOjQyLCJ0b3RhbFRva2VucyI6MzEwMSwiY2Fj
        aGVSZWFkSW5wdXRUb2tlbnMiOjI2OTQsImNhY2hlV3JpdGVJbnB1dFRva2VucyI6MzY1LCJjYWNo
        ZURldGFpbHMiOlt7InR0bCI6IjVtIiwiaW5wdXRUb2tlbnMiOjM2NX1dfSwibWV0cmljcyI6eyJs
        YXRlbmN5TXMiOjB9fbHl9A4=
    headers:
      content-type:
      - application/vnd.amazon.eventstream
      date:
      - Sat, 02 Jan 2027 11:56:06 GMT
      server:
      - pytest-cachecheck fake provider
    status:
      code: 200
      message: OK
version: 1
