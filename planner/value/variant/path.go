package variant

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"copyinto/grammar/diag"
)

// Path leads to a part of a value.
type Path []Step

// Step is a key of an object or, when IsIndex is set, an index into an array.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Find follows the path, and gives an absent value where it leads nowhere.
func (p Path) Find(text string) string {
	for _, step := range p {
		if step.IsIndex {
			text = Element(text, step.Index)
		} else {
			text = Get(text, step.Key)
		}
	}
	return text
}

// JSONPath spells the path as T-SQL does: $."a"[0].
func (p Path) JSONPath() string {
	text := "$"
	for _, step := range p {
		if step.IsIndex {
			text += "[" + strconv.Itoa(step.Index) + "]"
		} else {
			text += "." + Quote(step.Key)
		}
	}
	return text
}

// Extend gives a path, as FLATTEN spells it, with one more step.
func (s Step) Extend(path string) string {
	switch {
	case s.IsIndex:
		return path + "[" + strconv.Itoa(s.Index) + "]"
	case s.Key == "" || nameEnd(s.Key, 0) < len(s.Key) || isDigit(s.Key[0]):
		return path + "['" + strings.ReplaceAll(s.Key, "'", "''") + "']"
	case path == "":
		return s.Key
	}
	return path + "." + s.Key
}

// BadPath takes the path, the character at fault and its position, from 0.
var BadPath = &diag.Kind{
	Text: "'{1}' is not a path: unexpected '{2}' at position {3}",
	TSQL: diag.TSQL{
		Number: 13607, Level: 16, State: 4, Reach: diag.ReachBatch,
		Text: "JSON path is not properly formatted. Unexpected character '{2}' is found at position {3}.",
	},
}

// NotOnPath is a strict path that leads nowhere.
var NotOnPath = &diag.Kind{
	Text: "the JSON has nothing at the strict path",
	TSQL: diag.Server(13608, 1, diag.ReachBatch,
		"Property cannot be found on the specified JSON path."),
}

// characterAt names the character that T-SQL's JSON errors show, a dot at the end, and counts those before it.
func characterAt(text string, offset int) (character, position string) {
	r, size := utf8.DecodeRuneInString(text[offset:])
	if size == 0 {
		r = '.'
	}
	return string(r), strconv.Itoa(utf8.RuneCountInString(text[:offset]))
}

func badPath(text string, offset int) error {
	character, position := characterAt(text, offset)
	return BadPath.New(text, character, position)
}

// ParsePath reads a path as Snowflake writes it: a.b[0], "a b".c or a['b']. The empty path is the whole value.
func ParsePath(text string) (Path, error) {
	var path Path
	for i := 0; i < len(text); {
		step, end := Step{}, i
		switch {
		case text[i] == '[':
			step, end = bracketStep(text, i)
		case i == 0 || text[i] == '.' || text[i] == ':':
			if i > 0 {
				i++
			}
			step, end = keyStep(text, i)
		}
		if end == i {
			return nil, badPath(text, i)
		}
		path, i = append(path, step), end
	}
	return path, nil
}

// ParseJSONPath reads a path as T-SQL writes it: $.a."b c"[0], after an optional lax or strict.
func ParseJSONPath(text string) (path Path, strict bool, err error) {
	i := SkipSpace(text, 0)
	if mode := text[i:nameEnd(text, i)]; strings.EqualFold(mode, "lax") || strings.EqualFold(mode, "strict") {
		strict, i = len(mode) == len("strict"), SkipSpace(text, i+len(mode))
	}
	if !strings.HasPrefix(text[i:], "$") {
		return nil, false, badPath(text, i)
	}
	for i = SkipSpace(text, i+1); i < len(text); {
		step, end := Step{}, i
		switch text[i] {
		case '[':
			step, end = bracketStep(text, i)
		case '.':
			i++
			if strings.HasPrefix(text[i:], `"`) {
				step, end = jsonKeyStep(text, i)
			} else {
				step, end = keyStep(text, i)
			}
		}
		if end == i {
			return nil, false, badPath(text, i)
		}
		path, i = append(path, step), SkipSpace(text, end)
	}
	return path, strict, nil
}

func nameEnd(text string, i int) int {
	endsName := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' }
	length := strings.IndexFunc(text[i:], endsName)
	if length < 0 {
		return len(text)
	}
	return i + length
}

// Each of the following reads a step at text[i] and returns its end, which is i when there is none.

func keyStep(text string, i int) (Step, int) {
	if strings.HasPrefix(text[i:], `"`) {
		return quotedStep(text, i)
	}
	end := nameEnd(text, i)
	return Step{Key: text[i:end]}, end
}

// quotedStep reads a key in SQL's quotes, which are doubled within it.
func quotedStep(text string, i int) (Step, int) {
	quote := text[i : i+1]
	for end := i + 1; end < len(text); end++ {
		if strings.HasPrefix(text[end:], quote+quote) {
			end++
		} else if text[end] == text[i] {
			return Step{Key: strings.ReplaceAll(text[i+1:end], quote+quote, quote)}, end + 1
		}
	}
	return Step{}, i
}

func jsonKeyStep(text string, i int) (Step, int) {
	p := Parser{Options: Options{Strict: true}}
	quoted, end, problem := p.Next(text, i)
	if problem != nil {
		return Step{}, i
	}
	return Step{Key: Unquote(quoted)}, end
}

func bracketStep(text string, i int) (Step, int) {
	start := SkipSpace(text, i+1)
	end := digitsEnd(text, start)
	index, err := strconv.Atoi(text[start:end])
	step := Step{Index: index, IsIndex: true}
	if start < len(text) && (text[start] == '\'' || text[start] == '"') {
		step, end = quotedStep(text, start)
	} else if err != nil {
		return step, i
	}
	if closing := SkipSpace(text, end); end > start && strings.HasPrefix(text[closing:], "]") {
		return step, closing + 1
	}
	return step, i
}
