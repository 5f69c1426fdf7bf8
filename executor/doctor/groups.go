package doctor

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/doctor/remedy"
	"copyinto/executor/files"
	"copyinto/executor/format"
	"copyinto/executor/format/sniff"
	"copyinto/grammar"
	"copyinto/planner/plan"
)

const (
	// mostGroups bounds the statements of one fix. Files beyond them are held to the first reading.
	mostGroups = 8
	// hintedFiles is how many files a hint looks into.
	hintedFiles = 16
)

// group is some files that are written alike.
type group struct {
	files []*files.File
	// sample is that of the first, with witnesses from the others.
	sample  *reading.Sample
	reading *reading.Reading
	// excerpt is the truth about the sample, and whole that about all the files once they have been read.
	excerpt, whole *truth
	// written is how the user's statement does on the excerpt, and best the fix.
	written *outcome
	best    *attempt
	// own is the fix that the group had before it took another's.
	own *attempt
}

// formGroups sorts the files by their readings. It reports false for input that the doctor has no reading for.
func (x *examination) formGroups(ctx context.Context) bool {
	x.leaveOutStrays(ctx)
	if x.hintOnly {
		x.listed = x.listed[:min(len(x.listed), hintedFiles)]
	}
	if !x.hasReadableStatement(ctx) {
		return false
	}
	var empty []*files.File
	// A hint reads only excerpts, since a first record may be all of a large file. Its trials refuse what is no text.
	notText := !x.hintOnly && x.glance(ctx, x.subject.Text).notText
	for _, file := range x.listed {
		sample, err := reading.Take(ctx, file)
		switch {
		case err != nil:
		case x.hintOnly:
			sample.Shorten()
		default:
			err = sample.Sweep(ctx)
		}
		switch {
		case err != nil, sample.Type() == plan.XML,
			notText && sample.Type() == plan.Delimited && !sample.IsCompressed():
			return false
		case sample.IsEmpty():
			empty = append(empty, file)
		case x.join(ctx, sample) != nil:
			return false
		}
	}
	if x.groups == nil {
		return false
	}
	if first := x.groups[0]; empty != nil {
		first.files, first.whole = append(first.files, empty...), nil
	}
	return true
}

// leaveOutStrays narrows a location that also holds files of another kind, such as notes about the data.
func (x *examination) leaveOutStrays(ctx context.Context) {
	strays, ending := x.subject.Strays(x.listed)
	var names []string
	for _, file := range strays {
		sample, err := sniff.Take(ctx, file, "")
		if err != nil || x.couldHoldRows(sample) {
			return
		}
		names = append(names, file.Name)
	}
	if names == nil {
		return
	}
	if o, applies := x.subject.OnlyEndingIn(ending, "the location also holds other files: "+ListOf(names)); applies {
		x.take(ctx, o)
	}
}

func (x *examination) couldHoldRows(sample *sniff.Sample) bool {
	if sample.Type != x.subject.Plan.Format.Type {
		return false
	}
	isText := slices.Contains([]string{"", ".txt", ".dat"}, strings.ToLower(format.Extension(sample.Name)))
	width := len(x.subject.Want.Columns)
	return sample.Type != plan.Delimited || (isText || width > 1) && sample.Layout(sniff.Given{}).Width == width
}

// hasReadableStatement reports whether a reading can tell what the statement should load.
func (x *examination) hasReadableStatement(ctx context.Context) bool {
	s := x.subject
	p := s.Plan
	ignores := p.Redirect != nil && grammar.Mentions(s.Text, "IGNORE")
	if len(s.Want.Columns) == 0 || ignores || p.Format.Type == plan.WholeFile || p.Format.Type == plan.XML {
		return false
	}
	if s.IsStaging() || s.InfersColumns() && p.Format.Type != plan.Delimited {
		return false
	}
	return p.Format.Delimited.Layout == nil || !s.IsWritten("FORMATFILE") || !x.believesFormatFile(ctx)
}

// glance tries a statement on the first records.
func (x *examination) glance(ctx context.Context, text string) *outcome {
	const looked = 200
	return x.try(ctx, &remedy.Script{Reader: text}, &truth{files: x.listed, limit: looked})
}

// believesFormatFile reports whether a format file splits most records, as it is or after a change to the options.
// It can describe layouts that no reading has.
func (x *examination) believesFormatFile(ctx context.Context) bool {
	now := x.glance(ctx, x.subject.Text)
	for _, o := range x.subject.AroundFormatFile() {
		changed := x.glance(ctx, o.Text)
		isBetter := changed.err == nil && changed.rejected < now.rejected && changed.loaded >= max(now.loaded, 1)
		if isBetter && x.take(ctx, o) {
			now = changed
			break
		}
	}
	return now.err == nil && now.loaded > now.rejected
}

// join puts a file in the group whose reading suits it, or in a new one.
func (x *examination) join(ctx context.Context, sample *reading.Sample) error {
	for _, g := range x.groups {
		if g.reading.Explains(sample) || len(x.groups) == mostGroups {
			g.files, g.whole = append(g.files, sample.File), nil
			return nil
		}
	}
	own := &group{files: []*files.File{sample.File}, sample: sample}
	if err := x.read(ctx, own); err != nil {
		return err
	}
	for _, g := range x.groups {
		if !g.reading.OpensAs(own.reading) {
			continue
		}
		other, err := x.truthOf(ctx, g.reading, own.excerpt.files, own.excerpt.limit)
		if err == nil && other.explainsAsWell(own.excerpt) && other.census.Rows > 0 {
			g.files, g.whole = append(g.files, sample.File), nil
			return nil
		}
	}
	x.groups = append(x.groups, own)
	return nil
}

// excerptDocuments is how many records stand in for a file of documents, of which no part is a file.
const excerptDocuments = 2000

// read finds a group's reading, and the truth about its sample.
func (x *examination) read(ctx context.Context, g *group) (err error) {
	var limit int64
	if x.subject.InfersColumns() {
		x.subject.WantText(g.sample.Fields())
	}
	switch want := &x.subject.Want; {
	case want.TakesLines(g.sample):
		g.reading = reading.FindLines(want, g.sample)
	case g.sample.Type() == plan.Delimited:
		g.reading = reading.Find(want, g.sample)
	default:
		limit = excerptDocuments
		if g.reading, err = reading.FindInDocuments(ctx, want, g.sample, x.documents); err != nil {
			return err
		}
	}
	excerpt := g.sample.Excerpt(g.reading)
	if g.excerpt, err = x.truthOf(ctx, g.reading, []*files.File{excerpt}, limit); err != nil {
		return err
	}
	g.whole = nil
	if len(g.files) == 1 && excerpt == g.files[0] && !g.excerpt.isCut {
		g.whole = g.excerpt
	}
	return nil
}

// truth is the fullest that is known of the group.
func (g *group) truth() *truth {
	if g.whole != nil {
		return g.whole
	}
	return g.excerpt
}

// alteration is a change to a column, with the values that call for it.
type alteration struct {
	remedy.Alteration
	cause Cause
}

// findAlterations gathers the changes that the readings need in the table. Of two types, the wider serves both.
func (x *examination) findAlterations() {
	for _, g := range x.groups {
		for _, a := range x.subject.Alterations(g.reading) {
			i := slices.IndexFunc(x.alterations, func(known alteration) bool { return known.Wanted == a.Wanted })
			switch found := (alteration{a, alterationCause(a, g)}); {
			case i < 0:
				x.alterations = append(x.alterations, found)
			case a.Type.Length > x.alterations[i].Type.Length || a.Type.Precision > x.alterations[i].Type.Precision:
				x.alterations[i] = found
			}
		}
	}
}

func (x *examination) alterationSQL() (statements []string) {
	for _, a := range x.alterations {
		statements = append(statements, a.SQL...)
	}
	return statements
}

// alter changes the table, and plans the statement for it. The caller undoes that.
func (x *examination) alter(ctx context.Context) error {
	return x.quiet.DB.Atomic(func() error {
		if err := x.executeAll(ctx, x.quiet.Fork(), x.alterationSQL()...); err != nil {
			return err
		}
		return x.adopt(ctx, x.subject.Text)
	})
}
