package main

import (
	"encoding/json"
	"strings"
)

var marker = json.RawMessage(`{"type":"ephemeral"}`)

// PlaceBreakpoints marks the tools, the system prompt and the final message, in place of the caller's markers.
func PlaceBreakpoints(request Request) Request {
	callsFromCode := map[string]bool{}
	lists := []Content{request.Tools, request.System}
	for _, message := range request.Messages {
		lists = append(lists, message.Content)
	}
	for _, content := range lists {
		for i, encoded := range content {
			if block := open(encoded); block != nil {
				delete(block, "cache_control")
				content[i] = encode(block)
				if strings.HasPrefix(open(block["caller"]).text("type"), "code_execution") {
					callsFromCode[block.text("id")] = true
				}
			}
		}
	}
	for _, content := range []Content{request.Tools, request.System, lists[len(lists)-1]} {
		markLast(content, callsFromCode)
	}
	return request
}

func markLast(content Content, callsFromCode map[string]bool) {
	for i := len(content) - 1; i >= 0; i-- {
		if block := open(content[i]); markable(block, callsFromCode) {
			block["cache_control"] = marker
			content[i] = encode(block)
			return
		}
	}
}

func markable(block Block, callsFromCode map[string]bool) bool {
	switch block.text("type") {
	case "thinking", "redacted_thinking":
		return false
	case "text":
		return strings.TrimSpace(block.text("text")) != ""
	}
	fromCode := callsFromCode[block.text("id")] || callsFromCode[block.text("tool_use_id")]
	return block != nil && !fromCode && string(block["defer_loading"]) != "true"
}

// MarkWhateverIsLast is the obvious version. It marks thinking and empty text, and never counts markers.
// Its trip through map[string]any also rounds large integers and sorts a tool's input, for one turn only.
func MarkWhateverIsLast(request Request) Request {
	if len(request.Messages) == 0 {
		return request
	}
	content := request.Messages[len(request.Messages)-1].Content
	var block map[string]any
	if last := len(content) - 1; last >= 0 && json.Unmarshal(content[last], &block) == nil {
		block["cache_control"] = marker
		content[last] = encode(block)
	}
	return request
}
