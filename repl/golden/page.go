package golden

import (
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"
)

const fence = "```"

// pageCase is a Markdown page whose examples are tests. A fenced block is a data file when its
// info string has file=NAME, a run when it has "run", and the last run's output when it has "output".
type pageCase struct{ blocks []*block }

// block is a fenced block with the prose before it. The last has prose only.
type block struct {
	prose, opening, body string
}

func parsePage(text string) pageCase {
	current := &block{}
	page := pageCase{[]*block{current}}
	for line := range strings.Lines(text) {
		switch isFence := strings.HasPrefix(line, fence); {
		case current.opening == "" && isFence:
			current.opening = line
		case current.opening == "":
			current.prose += line
		case isFence:
			current = &block{prose: line}
			page.blocks = append(page.blocks, current)
		default:
			current.body += line
		}
	}
	return page
}

func (p pageCase) play(box *sandbox) ([]comparison, error) {
	var comparisons []comparison
	var output string
	for _, b := range p.blocks {
		info, err := shellquote.Split(strings.TrimPrefix(b.opening, fence))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", b.opening, err)
		}
		if len(info) < 2 {
			continue
		}
		switch name, isFile := strings.CutPrefix(info[1], "file="); {
		case isFile:
			err = box.write(name, []byte(b.body))
		case info[1] == "run" && info[0] == "sql":
			output = box.run(info[2:], b.body)
		case info[1] == "run":
			output, err = runCommandLine(box, b.body)
		case info[1] == "output":
			name := fmt.Sprintf("output %d", len(comparisons)+1)
			update := func(got string) { b.body = got }
			comparisons = append(comparisons, comparison{name: name, want: b.body, got: output, update: update})
		}
		if err != nil {
			return nil, err
		}
	}
	return comparisons, nil
}

// runCommandLine runs one "copyinto ..." line. No shell is involved.
func runCommandLine(box *sandbox, line string) (string, error) {
	args, err := shellquote.Split(line)
	if err != nil || len(args) == 0 || args[0] != "copyinto" {
		return "", fmt.Errorf("%q is not one copyinto command", line)
	}
	return box.run(args[1:], ""), nil
}

func (p pageCase) bytes() []byte {
	var text []byte
	for _, b := range p.blocks {
		text = append(text, b.prose+b.opening+b.body...)
	}
	return text
}
