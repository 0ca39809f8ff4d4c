package screen

import (
	"bytes"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

func realTools(t testing.TB) []catalog.Skill {
	var tools []catalog.Skill
	for _, name := range []string{"tools-list.jsonl", "tools-docker.jsonl", "tools-names-toolsdk.jsonl"} {
		for line := range bytes.Lines(sharedtest.Read(t, "mcp", name)) {
			server, err := jsondoc.Parse(line)
			if err != nil {
				t.Fatal(err)
			}
			for _, tool := range server.Get("tools").Items() {
				tools = append(tools, catalog.Skill{
					ID:          tool.Get("name").Text(),
					Description: tool.Get("description").Text(),
					InputSchema: tool.First("inputSchema", "arguments").Canonical(),
					Annotations: tool.Get("annotations").Canonical(),
				})
			}
		}
	}
	return tools
}

func TestRealToolsAreRarelyFlagged(t *testing.T) {
	tools, flagged := realTools(t), 0
	for _, tool := range tools {
		if findings := Profile(&catalog.Profile{Skills: []catalog.Skill{tool}}, ""); len(findings) > 0 {
			flagged++
			t.Log(findings[0].Code, findings[0].Message)
		}
	}
	t.Logf("%d of %d tools flagged", flagged, len(tools))
	if len(tools) != 9409 || flagged*100 > len(tools) {
		t.Errorf("%d of %d tools were flagged, want at most 1%% of 9409", flagged, len(tools))
	}
}

func BenchmarkRealTools(b *testing.B) {
	profile, size := catalog.Profile{Skills: realTools(b)}, 0
	for _, tool := range profile.Skills {
		size += len(tool.ID) + len(tool.Description) + len(tool.InputSchema)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		Profile(&profile, "")
	}
}
