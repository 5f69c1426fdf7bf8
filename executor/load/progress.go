package load

import (
	"copyinto/executor/files"
	"copyinto/executor/session"
)

// progressFrom is the size below which a load is over before anyone could read its progress.
const progressFrom = 8 << 20

// progress tells the user how far a load has read. The zero progress says nothing.
type progress struct {
	out   session.Receiver
	label string
	// passed counts the bytes of the files that are done.
	passed, shown, total int64
}

func newProgress(out session.Receiver, label string, files []*files.File) progress {
	p := progress{out: out, label: label}
	for _, file := range files {
		p.total += file.Size
	}
	if p.total < progressFrom {
		return progress{}
	}
	return p
}

// show takes the bytes read of the current file.
func (p *progress) show(inFile int64) {
	if done := min(p.passed+inFile, p.total-1); done > p.shown {
		p.shown = done
		p.out.Progress(p.label, done, p.total)
	}
}

func (p *progress) pass(file *files.File) { p.passed += file.Size }

func (p *progress) end() {
	if p.shown > 0 {
		p.out.Progress(p.label, p.total, p.total)
	}
}
