package main

import "encoding/json"

type Request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	Tools     Content   `json:"tools,omitempty"`
	System    Content   `json:"system,omitempty"`
	Messages  []Message `json:"messages"`
}

type Message struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`
}

// Content is a list of encoded blocks. One that is malformed is held as a JSON string.
type Content []json.RawMessage

// UnmarshalJSON takes all three shapes: a string, blocks, and blocks that are encoded as strings.
func (content *Content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*content = Content{encode(map[string]string{"type": "text", "text": text})}
		return nil
	}
	if err := json.Unmarshal(data, (*[]json.RawMessage)(content)); err != nil {
		return err
	}
	for i, item := range *content {
		if json.Unmarshal(item, &text) == nil && open([]byte(text)) != nil {
			(*content)[i] = json.RawMessage(text)
		}
	}
	return nil
}

// A Block's fields stay encoded, so a tool's input keeps its key order and its large integers.
type Block map[string]json.RawMessage

// open returns nil for anything but a JSON object.
func open(encoded json.RawMessage) Block {
	var block Block
	if json.Unmarshal(encoded, &block) != nil {
		return nil
	}
	return block
}

func (block Block) text(key string) (value string) {
	_ = json.Unmarshal(block[key], &value) // a missing field reads as ""
	return value
}

func encode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
