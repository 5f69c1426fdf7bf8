package query

import (
	"cmp"
	"slices"
	"strconv"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
)

// mostWindows bounds the work of following each one's chain of names.
const mostWindows = 100

// defineWindows takes a WINDOW clause. An entry may build on any other, and is checked even if nothing uses it.
func (b exprBinder) defineWindows(named []*grammar.NamedWindow) error {
	if len(named) > mostWindows {
		return diag.OverLimit.New("this WINDOW clause", strconv.Itoa(mostWindows)+" windows").
			At(named[mostWindows].Span())
	}
	b.namedWindows = named
	for _, w := range named {
		if b.namedWindow(w.Name) != w {
			return errWindowTwice.New(b.fold(w.Name)).At(w.Span())
		}
		if _, err := b.wholeWindow(w.Window); err != nil {
			return err
		}
	}
	return nil
}

func (b exprBinder) namedWindow(name grammar.Ident) *grammar.NamedWindow {
	for _, w := range b.namedWindows {
		if catalog.Same(b.dialect(), b.dialect(), b.fold(w.Name), b.fold(name)) {
			return w
		}
	}
	return nil
}

// wholeWindow adds to a window the parts of those that it builds on.
func (b exprBinder) wholeWindow(over *grammar.Window) (*grammar.Window, error) {
	whole := *over
	for seen := []*grammar.NamedWindow(nil); whole.Base != nil; {
		name, named := b.fold(*whole.Base), b.namedWindow(*whole.Base)
		switch {
		case named == nil:
			return nil, errNoWindow.New(name).At(over.Span())
		case slices.Contains(seen, named):
			return nil, errWindowCycle.New(name).At(over.Span())
		}
		base := named.Window
		if part := sharedPart(&whole, base); part != "" {
			return nil, errWindowPart.New(name, part).At(over.Span())
		}
		whole.PartitionBy = slices.Concat(whole.PartitionBy, base.PartitionBy)
		whole.OrderBy = slices.Concat(whole.OrderBy, base.OrderBy)
		whole.Frame, whole.Base = cmp.Or(whole.Frame, base.Frame), base.Base
		seen = append(seen, named)
	}
	return &whole, nil
}

func sharedPart(a, b *grammar.Window) string {
	switch {
	case a.PartitionBy != nil && b.PartitionBy != nil:
		return "PARTITION BY"
	case a.OrderBy != nil && b.OrderBy != nil:
		return "ORDER BY"
	case a.Frame != nil && b.Frame != nil:
		return "a frame"
	}
	return ""
}
