package embed

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/internal/embed/bert"
	"github.com/vouchdex/vouchdex/internal/embed/wordpiece"
	"github.com/vouchdex/vouchdex/internal/textfile"
)

// The files of a model, as sentence-transformers saves them.
const (
	configFile    = "config.json"
	modulesFile   = "modules.json"
	poolingFile   = "1_Pooling/config.json"
	lengthFile    = "sentence_bert_config.json"
	promptsFile   = "config_sentence_transformers.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
)

// minTokens is one token of text, and the two that enclose it.
const minTokens = 3

// A recipe is what a model's small files say about running it.
type recipe struct {
	config    bert.Config
	pooling   bert.Pooling
	prompts   prompts
	maxTokens int
	lowercase bool
}

// load opens the model in a folder.
func load(dir, name, id string) (*local, error) {
	m, err := describe(dir, name)
	if err != nil {
		return nil, err
	}
	m.id = id
	if m.weights, err = os.Open(filepath.Join(dir, weightsFile)); err != nil {
		return nil, err
	}
	info, err := m.weights.Stat()
	if err == nil {
		m.encoder, err = bert.Load(m.config, m.weights, info.Size())
	}
	if err != nil {
		m.weights.Close()
		return nil, fmt.Errorf("%s: %w", weightsFile, err)
	}
	return m, nil
}

// describe is the part of [load] that needs no weights.
func describe(dir, name string) (*local, error) {
	m := &local{name: name, recipe: recipe{prompts: impliedPrompts(name)}}
	for _, step := range []struct {
		file string
		read func([]byte) error
	}{
		{configFile, m.readConfig}, {modulesFile, checkModules}, {poolingFile, m.readPooling},
		{lengthFile, m.readLength}, {promptsFile, m.readPrompts}, {tokenizerFile, m.readTokenizer},
	} {
		data, err := textfile.Read(filepath.Join(dir, step.file))
		if errors.Is(err, fs.ErrNotExist) {
			err = checkOptional(step.file)
		} else if err == nil {
			err = step.read(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.file, err)
		}
	}
	return m, nil
}

// checkOptional returns an error if a model cannot do without a file.
func checkOptional(file string) error {
	if file == configFile || file == tokenizerFile || file == weightsFile {
		return errors.New("the model has no such file, and needs one")
	}
	return nil
}

func (r *recipe) readConfig(data []byte) error {
	if err := json.Unmarshal(data, &r.config); err != nil {
		return err
	}
	r.maxTokens = r.config.Positions
	if err := r.config.Validate(); err != nil {
		return err
	}
	return r.checkLength()
}

func checkModules(data []byte) error {
	var modules []struct {
		Type string `json:"type"`
		Path string `json:"path"`
	}
	if err := json.Unmarshal(data, &modules); err != nil {
		return err
	}
	for _, module := range modules {
		kind := module.Type[strings.LastIndex(module.Type, ".")+1:]
		if kind != "Transformer" && kind != "Normalize" && (kind != "Pooling" || module.Path != path.Dir(poolingFile)) {
			return fmt.Errorf("the module %q in %q is not supported", module.Type, module.Path)
		}
	}
	return nil
}

func (r *recipe) readPooling(data []byte) error {
	var settings map[string]any
	if err := json.Unmarshal(data, &settings); err != nil {
		return err
	}
	var modes []string
	for key, value := range settings {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == true {
			modes = append(modes, mode)
		} else if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(value))
		}
	}
	slices.Sort(modes)
	switch mode := strings.Join(modes, " and "); mode {
	case "mean", "mean_tokens":
		r.pooling = bert.Mean
	case "cls", "cls_token":
		r.pooling = bert.FirstToken
	default:
		return fmt.Errorf("it pools by %q, and only mean_tokens or cls_token is supported", mode)
	}
	if settings["include_prompt"] == false {
		return errors.New("pooling without the prompt (include_prompt) is not supported")
	}
	return nil
}

func (r *recipe) readLength(data []byte) error {
	var settings struct {
		MaxTokens int  `json:"max_seq_length"`
		Lowercase bool `json:"do_lower_case"`
	}
	if err := json.Unmarshal(data, &settings); err != nil {
		return err
	}
	r.maxTokens, r.lowercase = min(r.maxTokens, cmp.Or(settings.MaxTokens, r.maxTokens)), settings.Lowercase
	return r.checkLength()
}

func (r *recipe) checkLength() error {
	if r.maxTokens < minTokens {
		return fmt.Errorf("a limit of %d tokens leaves no room for text", r.maxTokens)
	}
	return nil
}

func (r *recipe) readPrompts(data []byte) error {
	var settings struct {
		Prompts map[string]string `json:"prompts"`
		Default string            `json:"default_prompt_name"`
	}
	if err := json.Unmarshal(data, &settings); err != nil {
		return err
	}
	named := settings.Prompts
	stated := prompts{
		Query:   cmp.Or(named["query"], named[settings.Default]),
		Passage: cmp.Or(named["document"], named["passage"], named["corpus"], named[settings.Default]),
	}
	r.prompts = cmp.Or(stated, r.prompts)
	return nil
}

var e5Name = regexp.MustCompile(`(?i)(^|[/-])e5-(small|base|large)(-v2|-unsupervised)?$`)

// impliedPrompts knows the E5 family, which needs prompts that its files do not state.
func impliedPrompts(name string) prompts {
	if e5Name.MatchString(name) {
		return prompts{Query: "query: ", Passage: "passage: "}
	}
	return prompts{}
}

func (m *local) readTokenizer(data []byte) (err error) {
	if m.tokenizer, err = wordpiece.Parse(data); err != nil {
		return err
	}
	if m.tokenizer.Size() > m.config.Vocabulary {
		return fmt.Errorf("it has %d tokens, but vocab_size in %s is %d", m.tokenizer.Size(), configFile, m.config.Vocabulary)
	}
	return nil
}
