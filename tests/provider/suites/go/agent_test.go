// A test that passes whether or not the chat is cached. With FAULT=window it keeps only the last five messages.
package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

type object = map[string]any

func TestChat(t *testing.T) {
	var history []object
	for turn := 0; turn < 6; turn++ {
		history = append(history, object{"role": "user", "content": fmt.Sprint("Question ", turn)})
		if os.Getenv("FAULT") == "window" && len(history) > 5 {
			history = history[len(history)-5:]
		}
		body, _ := json.Marshal(object{
			"model": "claude-sonnet-4-6", "max_tokens": 64, "system": strings.Repeat("A rule. ", 1500),
			"messages": history, "cache_control": object{"type": "ephemeral"},
		})
		response, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", "application/json", bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		var reply object
		err = json.NewDecoder(response.Body).Decode(&reply)
		response.Body.Close()
		if err != nil || response.StatusCode != 200 {
			t.Fatal(response.Status, err)
		}
		history = append(history, object{"role": "assistant", "content": reply["content"]})
	}
}
