package doctor

import (
	"bytes"
	"unicode/utf8"

	"copyinto/executor/format/vocabulary"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

func wrongEncoding(c *clues) []remedy {
	if c.undecoded == nil || c.undecoded.Type != plan.Delimited || c.sample == nil {
		return nil
	}
	text := c.sample.Text
	charset, cause := "WINDOWS1252", "the file is not UTF-8; Windows-1252 is the usual alternative, so check the loaded letters"
	switch {
	case c.undecoded.Marked && c.undecoded.Charset != c.sample.Charset:
		charset, cause = c.undecoded.Charset, "the file's byte-order mark says that it is "+c.undecoded.Charset
	case len(text) > 1 && bytes.Count(text, []byte{0})*3 > len(text):
		charset, cause = "UTF16LE", "the file is UTF-16 with no byte-order mark"
		if text[0] == 0 {
			charset = "UTF16BE"
		}
	case c.has(fault.Encoding) || c.saw(fault.NotUTF8) != nil:
		if !couldBeWestern(c.undecoded.Text) {
			return nil
		}
	case c.saw(fault.UTF8InCodePage) != nil && c.isUTF8():
		charset, cause = "UTF8", "the file is UTF-8, but the statement names another encoding"
	case c.saw(fault.CodePage) == nil:
		return nil
	case c.isUTF8():
		charset, cause = "UTF8", "the file is UTF-8, but the server would read it in its OEM code page"
	}
	return []remedy{c.option(cause, vocabulary.Say(c.words.Encoding, charset))}
}

func (c *clues) isUTF8() bool {
	text := c.undecoded.Text
	return utf8.Valid(text[:bytes.LastIndexByte(text, '\n')+1]) && (!c.undecoded.Whole || utf8.Valid(text))
}

// couldBeWestern reports whether text that is not UTF-8 may be Windows-1252, which accepts
// any bytes and so cannot be proven.
// It is not where much of it is sound UTF-8, nor where the other bytes come in long runs, as
// whole words of other scripts do.
func couldBeWestern(text []byte) bool {
	sound, stray, inRuns, run := 0, 0, 0, 0
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r < utf8.RuneSelf:
			run = 0
		case size > 1:
			sound++
		default:
			stray++
			run++
			if run > 2 {
				inRuns++
			}
		}
		text = text[size:]
	}
	return sound*2 <= stray && inRuns*10 <= stray
}
