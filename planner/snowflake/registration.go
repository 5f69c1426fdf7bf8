package snowflake

import (
	"slices"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
	"copyinto/planner/value/variant"
)

// Registration changes the files that an external table, or a stage's directory table, knows.
type Registration struct {
	Owner   *catalog.Object
	Place   Place
	Pattern string
	// Paths select files by what follows the place. Under Prefixes each is any start of a
	// name, and otherwise a file or a folder.
	Paths    []string
	Prefixes bool
	// Adds registers the selected files that are there, and Prunes removes those that are not.
	// With neither, the selected files are removed.
	Adds, Prunes bool
	// Partition is the object of values that the added files get, or "".
	Partition string
	// Partitions are as in a plan.Registered.
	Partitions []expr.Expr
}

// Selects reports whether a file, given by its path in the stage, is among those that one of Paths stands for.
func (r *Registration) Selects(selector, path string) bool {
	whole := r.Place.Path + selector
	return path == whole || strings.HasPrefix(path, asFolder(whole)) || r.Prefixes && strings.HasPrefix(path, whole)
}

var errNoDirectory = refusal("stage {1} has no directory table", 0, "",
	"\nDIRECTORY not enabled for the stage {1}. Please set DIRECTORY = (ENABLE = TRUE) for the stage.")

// directoryRules are what the option DIRECTORY says.
type directoryRules struct{ enable, autoRefresh, refreshOnCreate bool }

var directoryOptions = option.Table[directoryRules]{
	Owner: "DIRECTORY", Errors: copyErrors, Entries: []option.Entry[directoryRules]{
		flag("ENABLE", "", "The stage has a directory table", func(d *directoryRules, on bool) { d.enable = on }),
		flag("AUTO_REFRESH", "", "Catching up registers new, changed and deleted files",
			func(d *directoryRules, on bool) { d.autoRefresh = on }),
		flag("REFRESH_ON_CREATE", "TRUE", "Registers the files that are there",
			func(d *directoryRules, on bool) { d.refreshOnCreate = on }),
		{Name: "NOTIFICATION_INTEGRATION", Takes: option.Name, NoEffect: noEvents},
		{Name: "AWS_SNS_TOPIC", Takes: option.Text, NoEffect: noEvents},
	},
}

func (d *definer) setDirectory(v option.Value) {
	rules := directoryRules{enable: d.Directory, autoRefresh: d.AutoRefresh}
	apply(d.planning, &directoryOptions, &rules, v.Items)
	d.Directory, d.AutoRefresh = rules.enable, rules.enable && rules.autoRefresh
	d.RefreshOnCreate = rules.enable && rules.refreshOnCreate
}

// CheckDirectory refuses a stage that has no directory table.
func (pl Planner) CheckDirectory(stage *catalog.Object) error {
	p := &planning{Planner: pl}
	if !p.definition(stage.Details).Directory {
		name := p.Scope.Spell(stage.NameIn(dialect.Snowflake))
		p.fail(errNoDirectory.New(stage.Name.Object).
			WithHint("run ALTER STAGE " + name + " SET DIRECTORY = (ENABLE = TRUE), and then REFRESH it"))
	}
	return p.err()
}

// RefreshesItself reports whether Snowflake keeps the files of a stage or an external table up to date.
func (pl Planner) RefreshesItself(owner *catalog.Object) bool {
	p := &planning{Planner: pl}
	if owner.Kind == catalog.Stage {
		return p.definition(owner.Details).AutoRefresh
	}
	return decode[External](p, owner.Details).AutoRefresh
}

// RefreshFiles plans the refresh of all the files of a stage or an external table.
func (pl Planner) RefreshFiles(owner *catalog.Object) (*Registration, error) {
	r := &Registration{Owner: owner, Paths: []string{""}, Prefixes: true, Adds: true, Prunes: true}
	if owner.Kind == catalog.Stage {
		p := &planning{Planner: pl}
		p.fail(pl.CheckDirectory(owner))
		r.Place.Match = plan.MatchPrefix
		p.inWholeStage(&r.Place, owner.NameIn(dialect.Snowflake))
		return r, p.err()
	}
	relation, err := pl.ExternalTable(owner)
	if err != nil {
		return r, err
	}
	load := relation.Load
	r.Place.Location, r.Place.Names, r.Pattern = load.Input.Locations[0], load.Stage.Names, load.Input.Pattern
	r.Partitions = load.Input.Registered.Partitions
	return r, nil
}

var stageRefreshOptions = option.Table[Registration]{
	Owner: "ALTER STAGE ... REFRESH", Errors: copyErrors, Entries: []option.Entry[Registration]{{
		Name: "SUBPATH", Takes: option.Text, Doc: "Refreshes only the files whose paths start so",
		Apply: func(r *Registration, v option.Value) { r.Paths = []string{strings.TrimPrefix(v.Text, "/")} },
	}},
}

// RefreshStage plans ALTER STAGE ... REFRESH.
func (pl Planner) RefreshStage(stage *catalog.Object, options []*grammar.Option) (*Registration, error) {
	p := &planning{Planner: pl}
	r, err := pl.RefreshFiles(stage)
	p.fail(err)
	apply(p, &stageRefreshOptions, r, p.settings(options))
	return r, p.err()
}

// RegisterFiles plans a change to the files of an external table.
func (pl Planner) RegisterFiles(table *catalog.Object, stmt *grammar.RegisterFiles) (*Registration, error) {
	p := &planning{Planner: pl}
	r, err := pl.RefreshFiles(table)
	p.fail(err)
	t, action := decode[External](p, table.Details), string(stmt.Action)
	byPartition := strings.HasSuffix(action, "PARTITION")
	switch {
	case byPartition && !t.UserPartitions:
		p.fail(errRefused.New(action + " needs a table with PARTITION_TYPE = USER_SPECIFIED"))
	case !byPartition && t.UserPartitions:
		p.fail(errRefused.New(action + " cannot be used with PARTITION_TYPE = USER_SPECIFIED").
			WithHint("use ADD PARTITION and DROP PARTITION"))
	}
	if stmt.Paths != nil {
		r.Paths = nil
	}
	for _, path := range stmt.Paths {
		r.Paths = append(r.Paths, strings.TrimPrefix(path.Value, "/"))
	}
	r.Prefixes, r.Prunes = action == "REFRESH", action == "REFRESH"
	r.Adds = action == "REFRESH" || strings.HasPrefix(action, "ADD")
	if stmt.Partition != nil {
		r.Partition = p.partitionObject(t, stmt.Partition)
	}
	return r, p.err()
}

// partitionObject is what METADATA$EXTERNAL_TABLE_PARTITION holds for a partition's files.
func (p *planning) partitionObject(t External, values *grammar.OptionList) string {
	var members []variant.Member
	for _, given := range values.Items {
		name := p.Scope.Ident(given.Key)
		switch {
		case !slices.Contains(t.PartitionBy, name):
			hint := diag.DidYouMean(name, t.PartitionBy)
			p.fail(errNoColumn.New(p.Scope.Unknown(name)).At(given.Span()).WithHint(hint))
		case given.Value == nil || given.Value.Kind != grammar.StringValue:
			p.fail(errRefused.New("the value of partition column " + name + " must be a string").At(given.Span()))
		default:
			members = append(members, variant.Member{Key: name, Value: variant.Quote(given.Value.Text)})
		}
	}
	object, repeated := variant.AppendObject(nil, members)
	if repeated != "" {
		p.fail(errColumnRepeat.New(repeated).At(values.Span()))
	}
	if len(members) < len(t.PartitionBy) {
		p.fail(errRefused.New("a partition needs a value for each of " + strings.Join(t.PartitionBy, ", ")).
			At(values.Span()))
	}
	return string(object)
}
