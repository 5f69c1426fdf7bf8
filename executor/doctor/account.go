package doctor

import (
	"context"

	"copyinto/executor/doctor/remedy"
	"copyinto/executor/files"
	"copyinto/executor/load"
	"copyinto/executor/load/digest"
	"copyinto/executor/load/wording"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

// Account is what the statement, as it is written, makes of each of its files.
type Account struct {
	// Table is "" where the rows go to a query.
	Table string
	Files []*FileAccount
	// Fails is set when the load ends in an error, and Validates when it only checks its files.
	Fails, Validates bool
	// InBatches is set when a load that fails may keep its first rows.
	InBatches bool
}

// FileAccount has all the rejects of a file, even those that lie beyond the one that ends the load.
type FileAccount struct {
	Name string
	// Rows counts the records that the statement takes for data.
	Rows int64
	// IsDropped is set when the load gives up the whole file for its rejects.
	IsDropped bool
	Rejects   digest.Digest
	Strip     digest.Strip
}

// account reads the files once more, with the user's statement.
func (x *examination) account(ctx context.Context) *Account {
	a, s := &Account{Fails: true}, x.quiet.Fork()
	p, err := x.planOf(ctx, s, x.written)
	if err != nil {
		return a
	}
	if p.Target != nil {
		a.Table = p.Target.Name.Object
	}
	a.Validates, a.InBatches = p.DryRun, p.Policy.BatchSize > 0
	byURL := map[string]*FileAccount{}
	accountOf := func(file *files.File) *FileAccount {
		if byURL[file.URL] == nil {
			byURL[file.URL] = &FileAccount{Name: file.Name}
		}
		return byURL[file.URL]
	}
	add := func(file *files.File, reject *fault.Reject) {
		accountOf(file).Rejects.Add(p, wording.FileName(p, file), reject)
		accountOf(file).Strip.Add(reject.Row)
	}
	trial := load.Trial{Reject: func(file *files.File, reject *fault.Reject) error {
		add(file, reject)
		return nil
	}}
	result, err := trial.Run(ctx, s, p)
	a.Fails = err != nil || trial.Refusal != nil
	if x.subject != nil && remedy.RowsetOf(x.subject.Stmt) == nil && writesKeys(p) {
		_ = load.Violations(ctx, s, p, add) // the real run reports what stops it
	}
	for _, o := range result.Files {
		file := accountOf(o.File)
		file.Rows = o.Parsed - o.Blank
		file.IsDropped = p.Policy.SkipFile && o.Rejected >= p.Policy.ErrorLimit(o.Parsed)
		file.Strip.Cover(o.Parsed)
		a.Files = append(a.Files, file)
	}
	return a
}

func writesKeys(p *plan.Load) bool { return p.Target != nil && !p.DryRun && load.HasKeys(p.Target) }
