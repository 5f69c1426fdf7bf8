package doctor

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
)

// Edit puts statements in the place of one, which may be in a script, a procedure's body or dynamic SQL.
type Edit struct {
	Site       session.Site
	Dialect    dialect.Dialect
	Statements []string
	// Format names the file format that the statement defines, which other statements may use too; "" for a load.
	Format string
}

// Formats remembers where a script defines its named file formats, and which of them a load has relied on.
type Formats struct {
	sites map[catalog.Name]session.Site
	used  map[catalog.Name]bool
}

// Define notes the CREATE FILE FORMAT at a site.
func (f *Formats) Define(name catalog.Name, site session.Site) {
	if f.sites == nil {
		f.sites, f.used = map[catalog.Name]session.Site{}, map[catalog.Name]bool{}
	}
	f.sites[name], f.used[name] = site, false
}

func (f *Formats) noteUse(s *remedy.Subject) {
	if f == nil || s == nil || f.used == nil {
		return
	}
	if name, isNamed := s.NamedFormat(); isNamed {
		f.used[name] = true
	}
}

// mayAlterFormat reports whether the statement's format can change with no harm to a load that came before.
func (x *examination) mayAlterFormat() bool {
	name, _ := x.subject.NamedFormat()
	if _, isDefined := x.formatSite(); x.ForEditing && !isDefined || slices.Contains(x.KeptFormats, name.Object) {
		return false
	}
	return x.Formats == nil || !x.Formats.used[name]
}

// These say why a proven fix has no edits. It is right for the files at hand, and would not be for the next ones.
const (
	namesFiles    = "it names the files that are there now, so later ones would be passed over"
	losesHistory  = "it reads through a temporary table, so each run would load the same files again"
	outgrowsAPipe = "it has several statements, and a pipe has room for only one"
)

// edits gives a proven fix as changes to the statement at a site, and to the definition of its format.
func (x *examination) edits(site session.Site, r *Report) (edits []Edit, unfit string) {
	switch {
	case !r.Proven:
		return nil, ""
	case len(r.scripts) > 1:
		return nil, namesFiles
	case r.IsStaged && x.subject.SkipsLoadedFiles():
		return nil, losesHistory
	}
	d := x.Session.Dialect()
	var statements []string
	script := r.scripts[0]
	for _, statement := range script.Statements() {
		switch defined, isDefined := x.formatSite(); {
		case script.Format != "" && isDefined && strings.HasPrefix(statement, "ALTER FILE FORMAT"):
			name, _ := x.subject.NamedFormat()
			redefined := remedy.SetOptions(d, defined.Text(), script.FormatSettings)
			edits = append(edits, Edit{defined, d, []string{redefined}, name.Object})
		case remedy.NeedsOwnBatch(statement):
			statements = append(statements, "EXEC("+grammar.Quote(d, statement)+")")
		case x.Pipe != "" && !strings.HasPrefix(statement, x.Pipe):
			return nil, outgrowsAPipe
		default:
			statements = append(statements, strings.TrimPrefix(statement, x.Pipe))
		}
	}
	if statements == nil || slices.Equal(statements, []string{x.written}) {
		return edits, ""
	}
	return append(edits, Edit{Site: site, Dialect: d, Statements: statements}), ""
}

func (x *examination) formatSite() (site session.Site, isDefined bool) {
	if name, isNamed := x.subject.NamedFormat(); isNamed && x.Formats != nil {
		site, isDefined = x.Formats.sites[name]
	}
	return site, isDefined
}

// Staged keeps apart the staging tables of fixes that go into one T-SQL batch, which cannot make a #table twice.
type Staged struct {
	// suffixes has that of each load's table, by the load's offset in its batch.
	suffixes map[*diag.Source]map[int]string
}

func (s *Staged) note(site session.Site, suffix string) {
	if s.suffixes == nil {
		s.suffixes = map[*diag.Source]map[int]string{}
	}
	if s.suffixes[site.Source] == nil {
		s.suffixes[site.Source] = map[int]string{}
	}
	s.suffixes[site.Source][site.Span.Start] = suffix
}

// stagingSuffix is "" for the first staging table of a batch, whether its text has it already or a fix adds it.
func (d *Doctor) stagingSuffix(site session.Site) string {
	if !d.ForEditing {
		return ""
	}
	own := d.Staged.suffixes[site.Source]
	if suffix, isKnown := own[site.Span.Start]; isKnown {
		return suffix
	}
	earlier := len(own) + strings.Count(strings.ToUpper(site.Source.Text), "CREATE TABLE #")
	if earlier == 0 {
		return ""
	}
	return strconv.Itoa(earlier + 1)
}
