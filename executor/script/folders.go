package script

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// The system procedures in this file are how a T-SQL loop finds its files. They see the mounts, as a load does.

var errNoFiles = &diag.Kind{Text: "xp_dirtree found no files in {1}"}

// dirTree is xp_dirtree with a path, a depth (0 for any) and 1 to ask for files.
// It lists only folders that hold a file.
func (in *Interpreter) dirTree(ctx context.Context, args []argument) (*session.Result, error) {
	usual := types.Of(in.dialect())
	if len(args) != 3 || args[2].value.Value.Int() == 0 {
		return nil, diag.NotSupported.New("xp_dirtree for folders only").
			WithHint("ask for files too: EXEC xp_dirtree @path, 1, 1")
	}
	path := args[0].value.Value.Text()
	depth, err := in.values.convert(args[1].value, usual.Int)
	if err != nil {
		return nil, err
	}
	folder := strings.TrimRight(path, `/\`)
	listing, err := in.s.Files.List(ctx, plan.Input{
		Locations: []plan.Location{{URL: plan.ParseURL(folder + separatorOf(path)), Match: plan.MatchPrefix}},
	})
	if err != nil {
		return nil, err
	}
	if len(listing.Files) == 0 {
		in.s.Out.Warn(errNoFiles.New(plan.Public(path)).WithHint(listing.Hint), false)
	}
	columns := []rows.Column{
		{Name: "subdirectory", Type: usual.Text}, {Name: "depth", Type: usual.Int}, {Name: "file", Type: usual.Int},
	}
	return session.Table(columns, treeRows(listing.Files, int(depth.Value.Int()))...), nil
}

func separatorOf(path string) string {
	if strings.Contains(path, `\`) {
		return `\`
	}
	return "/"
}

// treeRows gives each file a row, after a row for each folder that it is the first to enter.
func treeRows(files []*files.File, depth int) (data [][]value.Value) {
	var previous []string
	for _, file := range files {
		names := strings.FieldsFunc(file.Path, func(r rune) bool { return r == '/' || r == '\\' })
		for i, name := range names {
			listed := i < len(previous) && slices.Equal(previous[:i+1], names[:i+1])
			if !listed && (depth == 0 || i < depth) {
				data = append(data, []value.Value{
					value.OfText(name), value.OfInt(int64(i + 1)), value.OfBool(i == len(names)-1),
				})
			}
		}
		previous = names
	}
	return data
}

// fileExists is xp_fileexist with a path and an OUTPUT variable.
func (in *Interpreter) fileExists(ctx context.Context, args []argument) error {
	if len(args) != 2 || !args[1].output || args[1].variable == nil {
		return diag.NotSupported.New("xp_fileexist without an OUTPUT variable")
	}
	location := plan.Location{URL: plan.ParseURL(args[0].value.Value.Text())}
	_, err := in.s.Files.Find(ctx, location)
	switch {
	case err == nil:
		return in.variables.set(args[1].variable, in.values.integer(1))
	case !files.NotFound.Is(err):
		return err
	case in.s.Files.MountNeeded(location) != "":
		in.s.Out.Warn(diag.From(err), false)
	}
	return in.variables.set(args[1].variable, in.values.integer(0))
}
