package embed

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

var variedTexts = []string{
	"Convert 250 US dollars to euros at today's rate.",
	"",
	" \t\r\n",
	"get_weatherForecast(city: string) -> {\"temp\": 21.5} https://agents.example/a2a?x=1&y=$2 ~`^|",
	"Réservez un hôtel à Zürich, naïve façade; e\u0301cole ÅNGSTRÖM İstanbul ΟΔΟΣ straße ǅ ﬁn",
	"查询明天北京的天气，并翻译成English。東京のホテルを予約する。날씨 알려줘 \U00020000\uF900",
	"Прогноз погоды مرحبا بالعالم שלום हिन्दी में अनुवाद ภาษาไทย Tiếng Việt",
	"ship it 🚀🚀 👩‍👩‍👧 ❤️ 🇫🇷 a😀b © ™ ± € “quoted” — ¿qué? …",
	"nul\x00byte bell\a esc\x1b[31m del\x7f vt\vff\f nel\u0085x zero\u200Bwidth soft\u00ADhyphen \uFEFFbom \uFFFD \uE000 rtl\u202Ex",
	"no\u00A0break\u2003em\u2028line\u3000wide",
	"[CLS] literal[SEP]tokens [mask] [MASK][PAD] [UNK ##ing",
	strings.Repeat("a", 100) + " " + strings.Repeat("b", 101) + " pneumonoultramicroscopicsilicovolcanoconiosis",
	strings.Repeat("The agent books flights, hotels and unpronounceable excursions. ", 5000),
	strings.Repeat("漢", 30000),
}

// randomTexts mixes blocks of characters whose properties Unicode settled long
// ago. The reference's tables are older than Go's.
func randomTexts(count int) (texts []string) {
	blocks := [][2]rune{
		{0, 0x7F}, {'a', 'z'}, {' ', ' '}, {0x80, 0x52F}, {0x900, 0x97F}, {0x1E00, 0x206F},
		{0x3000, 0x30FF}, {0x4E00, 0x9FFF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF}, {0xFF00, 0xFFFF}, {0x1F300, 0x1F64F},
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range count {
		var text []rune
		for range random.IntN(30) {
			block := blocks[random.IntN(len(blocks))]
			for range 1 + random.IntN(4) {
				text = append(text, block[0]+random.Int32N(block[1]-block[0]+1))
			}
		}
		texts = append(texts, string(text))
	}
	return texts
}

func defaultModel(t testing.TB) *local {
	t.Helper()
	model, err := Open(sharedtest.Model(t))
	if err != nil {
		t.Fatal(err)
	}
	return model.(*local)
}

func TestIDsAndVectorsMatchTheReference(t *testing.T) {
	model, texts := defaultModel(t), slices.Concat(variedTexts, randomTexts(3000))
	request, _ := json.Marshal(map[string]any{"folder": sharedtest.ONNXModel(t), "maxTokens": 256, "texts": texts, "vectors": len(variedTexts)})
	python := sharedtest.Peer(t.Context(), t, "embed-python", "testdata/reference.py")
	python.Stdin, python.Stderr = bytes.NewReader(request), t.Output()
	output, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	var want struct {
		IDs     [][]int     `json:"ids"`
		Vectors [][]float64 `json:"vectors"`
	}
	if err := json.Unmarshal(output, &want); err != nil {
		t.Fatal(err)
	}

	for i, text := range texts {
		if got := model.tokenize(Query, text); !slices.Equal(got, want.IDs[i]) {
			t.Errorf("%+.200q:\n got %v\nwant %v", text, got, want.IDs[i])
		}
	}
	vectors, err := model.Embed(t.Context(), Passage, variedTexts)
	if err != nil {
		t.Fatal(err)
	}
	var worst float64
	for i, vector := range want.Vectors {
		for j, value := range vector {
			worst = max(worst, math.Abs(value-float64(vectors[i][j])))
		}
	}
	if t.Logf("the largest difference in any dimension is %.1e", worst); !(worst < 1e-5) {
		t.Error("that is more than rounding explains")
	}
}

func BenchmarkEmbed(b *testing.B) {
	model := defaultModel(b)
	for _, size := range []struct{ texts, tokens int }{{1, 16}, {1, 30}, {1, 64}, {1, 256}, {32, 30}} {
		texts := slices.Repeat([]string{strings.Repeat("word ", size.tokens-2)}, size.texts)
		b.Run(fmt.Sprintf("texts=%d/tokens=%d", size.texts, size.tokens), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := model.Embed(b.Context(), Query, texts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		defaultModel(b)
	}
}
