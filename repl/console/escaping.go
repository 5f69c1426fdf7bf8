package console

import (
	"io"
	"unicode/utf8"

	"copyinto/grammar/diag"
)

// escaping spells out the control characters of all that passes through it, but for line feeds and tabs.
type escaping struct {
	out io.Writer
	// held is the start of a character whose other bytes have yet to come.
	held []byte
}

func (w *escaping) Write(data []byte) (int, error) {
	text := append(w.held, data...)
	whole := len(text)
	for i := whole - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			whole = i
		}
	}
	_, err := io.WriteString(w.out, diag.EscapeLines(string(text[:whole])))
	w.held = append(text[:0], text[whole:]...)
	return len(data), err
}

// results is standard output for what a program may read, which is altered only on a terminal.
func (c *Console) results() io.Writer {
	if c.Style.Terminal {
		return &escaping{out: c.Stdout}
	}
	return c.Stdout
}

// shown is the one way by which a message reaches the user: with no secret, and nothing that could drive a terminal.
func (c *Console) shown(text string) string { return diag.EscapeLines(c.Secrets.MaskMessage(text)) }
