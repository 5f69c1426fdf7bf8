package client

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// decode reads UTF-8, or what a byte-order mark says, as SSMS saves scripts.
func decode(r io.Reader) io.Reader {
	raw := bufio.NewReaderSize(r, readBytes)
	return decoder{raw, transform.NewReader(raw, unicode.BOMOverride(transform.Nop))}
}

type decoder struct {
	raw  *bufio.Reader
	text io.Reader
}

// Read gives all the text that has arrived, where a transform.Reader gives 4 KiB at most: too little to parse ahead in.
func (d decoder) Read(p []byte) (n int, err error) {
	for more := true; more; more = err == nil && n < len(p) && d.raw.Buffered() > 0 {
		var read int
		read, err = d.text.Read(p[n:])
		n += read
	}
	return n, err
}

// lineCutter is bufio.ScanLines, except that a CR, which may be inside a string, stays.
type lineCutter struct {
	// searched bytes hold no line break. Otherwise a long line would be searched again after every read.
	searched int
	// hasNext is set when another whole line has been read already.
	hasNext bool
}

func (l *lineCutter) cut(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexByte(data[l.searched:], '\n'); i >= 0 {
		end := l.searched + i
		l.searched, l.hasNext = 0, bytes.IndexByte(data[end+1:], '\n') >= 0
		return end + 1, data[:end], nil
	}
	l.searched = len(data)
	if atEOF && len(data) > 0 {
		l.searched = 0
		return len(data), data, nil
	}
	return 0, nil, nil
}

var errNotUTF8 = &diag.Kind{Text: "this text is not UTF-8"}

// checkEncoding keeps bytes of an unknown code page out of the data. In comments they do no harm.
func checkEncoding(d dialect.Dialect, source *diag.Source) error {
	if utf8.ValidString(source.Text) {
		return nil
	}
	for _, token := range grammar.Tokens(d, source.Text) {
		if !utf8.ValidString(token.Text) {
			err := errNotUTF8.New().At(token.Span).
				WithHint("save the script as UTF-8, or as UTF-16 with a byte-order mark")
			err.Source = source
			return err
		}
	}
	return nil
}
