// Package mend puts the doctor's edits into the files that scripts came from, and leaves all else in them as it is.
// It does not judge an edit: whoever calls it tries the edited text before that is saved.
package mend

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// File is a script that may be edited.
type File struct {
	// Name is what the run first called it, and Path where it is; "" for a script that is in no file.
	Name, Path string
	// Original and Text are in UTF-8, with any byte-order mark. Text has the edits so far.
	Original, Text string

	saved    []byte
	encoding encoding.Encoding
}

// NewFile decodes a script as a run does: by its byte-order mark, or else as UTF-8.
func NewFile(name, path string, data []byte) (*File, error) {
	f := &File{Name: name, Path: path, saved: data, encoding: encoding.Nop}
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text, err := f.encoding.NewDecoder().Bytes(data)
	f.Original, f.Text = string(text), string(text)
	return f, err
}

var (
	errNoFile   = errors.New("the statement is in no script file")
	errEncoding = errors.New("the script's encoding cannot be kept")
)

// accepts says why the file cannot take a text, or is nil.
func (f *File) accepts(text string) error {
	if f.Path == "" {
		return errNoFile
	}
	again, err := f.encoding.NewEncoder().Bytes([]byte(f.Original))
	isASCII := utf8.RuneCountInString(text) == len(text)
	if err != nil || !bytes.Equal(again, f.saved) || !isASCII && !utf8.ValidString(f.Original) {
		return errEncoding
	}
	return nil
}

// Change puts Text in the place of some bytes of a file's Text.
type Change struct {
	File       *File
	Start, End int
	Text       string
}

// Conflicts reports whether two changes differ, and touch the same place.
func (c Change) Conflicts(other Change) bool {
	overlaps := c.Start < other.End && other.Start < c.End || c.Start == other.Start && c.End == other.End
	return c != other && c.File == other.File && overlaps
}

// With is the file's Text after those of the changes that are its own. One that is given twice is made once.
func (f *File) With(changes []Change) string {
	own := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.File != f })
	slices.SortStableFunc(own, func(a, b Change) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var text strings.Builder
	copied := 0
	for _, change := range slices.Compact(own) {
		text.WriteString(f.Text[copied:change.Start])
		text.WriteString(change.Text)
		copied = change.End
	}
	return text.String() + f.Text[copied:]
}

// lineSpan gives the bytes of a line, from 1, with its line feed. ok is false past the last.
func (f *File) lineSpan(number int) (start, end int, ok bool) {
	for line := range strings.Lines(f.Text) {
		start, end = end, end+len(line)
		if number--; number == 0 {
			return start, end, true
		}
	}
	return 0, 0, false
}

// lineEndAt is the line ending of the line that holds an offset, or of the line before if that is the last.
func (f *File) lineEndAt(offset int) string {
	end := offset + strings.IndexByte(f.Text[offset:], '\n')
	if end < offset {
		end = strings.LastIndexByte(f.Text, '\n')
	}
	if end > 0 && f.Text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
