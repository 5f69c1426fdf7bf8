package pipeline

import "strings"

// lineCount counts the lines that are not blank in text that comes piece by piece, whatever ends them.
type lineCount struct {
	// endings are the bytes that end a line.
	endings string
	lines   int64
	inLine  bool
}

func newLineCount(rowTerminators []string) *lineCount {
	count := &lineCount{endings: "\r\n"}
	for _, terminator := range rowTerminators {
		if len(terminator) == 1 {
			count.endings += terminator
		}
	}
	return count
}

func (c *lineCount) add(text []byte) {
	for _, b := range text {
		switch {
		case strings.IndexByte(c.endings, b) >= 0:
			c.inLine = false
		case !c.inLine && b > ' ': // a lone NUL is half of a line end in UTF-16
			c.inLine = true
			c.lines++
		}
	}
}
