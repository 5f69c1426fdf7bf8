package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"copyinto/executor/files/codec"
	"copyinto/executor/format"
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

func globAsPattern(c *clues) []remedy {
	if c.copyInto() == nil || c.suspect != nil {
		return nil
	}
	written := findOption(c.copyInto().Options, "PATTERN")
	if written == nil || written.Value == nil {
		return nil
	}
	pattern, cause := written.Value.Text, "PATTERN must match the whole path, with any folders before it and any .gz after it"
	if _, err := regexp.Compile(pattern); err != nil || strings.Count(pattern, "*") > strings.Count(pattern, ".*") {
		pattern = strings.NewReplacer(".", "[.]", "*", ".*", "?", ".").Replace(pattern)
		cause = "PATTERN is a regular expression, not a glob"
	}
	pattern = strings.Trim(pattern, "^$")
	if !strings.HasPrefix(pattern, ".*") {
		pattern = ".*" + pattern
	}
	setting := vocabulary.SnowflakeText("PATTERN")(pattern + "([.]gz)?")
	return []remedy{optionFix(cause, setOption, setting)}
}

func nativeText(c *clues) []remedy {
	stmt, ok := c.stmt.(*grammar.BulkInsert)
	if ok && c.plan == nil && findOption(stmt.With.All(), "DATAFILETYPE") != nil {
		const cause = "the file is text, where DATAFILETYPE says that it is in bcp's binary format"
		return []remedy{c.option(cause, vocabulary.One("DATAFILETYPE", "'char'"))}
	}
	return nil
}

// strayFiles leaves out the files whose ending shows them to be something else.
// Files that end alike are never left out.
func strayFiles(c *clues) []remedy {
	if c.suspect == nil || c.result.Listing == nil || c.plan.Input.Pattern != "" || c.plan.Input.Files != nil {
		return nil
	}
	ending := ""
	var strays []string
	for _, file := range c.result.Listing.Files {
		named, _ := format.OfName(file.Name)
		switch own := format.Extension(file.Name); {
		case named.Type != c.plan.Format.Type:
			strays = append(strays, file.Name)
		case ending != "" && ending != own:
			return nil
		default:
			ending = own
		}
	}
	if ending == "" || !slices.Contains(strays, c.suspect.Name) || strings.EqualFold(format.Extension(c.suspect.Name), ".txt") && c.layout != nil && c.layout.Width == c.plan.Format.Delimited.Width {
		return nil
	}
	cause := "the location also holds other files: " + listOf(strays)
	switch c.stmt.(type) {
	case *grammar.CopyInto:
		return []remedy{optionFix(cause, setOption, vocabulary.One("PATTERN", "'.*[.]"+ending[1:]+"([.].*)?'"))}
	case *grammar.FabricCopy:
		glob := "*" + ending + "*"
		return []remedy{{{cause: cause, change: "a location that ends in " + glob, edits: []edit{narrowTo(glob)}}}}
	}
	return nil
}

// listOf names the first few of some things.
func listOf(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func undeclaredCompression(c *clues) []remedy {
	if c.sample == nil || c.sample.Compression == c.plan.Format.Compression {
		return nil
	}
	cause := "the file is compressed with " + c.sample.Compression + ", which the statement does not say"
	if c.sample.Compression == codec.None {
		cause = "the file is not compressed, though the statement says so"
	}
	var isDetected bool
	switch found := c.sample.Compression; c.plan.Format.Compression {
	case codec.Auto:
		isDetected = found != codec.Brotli && found != codec.RawDeflate
	case codec.ByExtension:
		isDetected = found == codec.OfName(c.suspect.Name)
	case "":
		isDetected = found == codec.None
	}
	if isDetected || format.Of(c.sample.Type).IsBinary() {
		return nil
	}
	return []remedy{c.option(cause, vocabulary.Say(c.words.Compression, c.sample.Compression))}
}

func undeclaredType(c *clues) []remedy {
	if c.sample == nil || c.sample.Type == c.plan.Format.Type || c.plan.Format.Type == plan.WholeFile {
		return nil
	}
	cause := fmt.Sprintf("the file is %s, but the statement reads it as %s", c.sample.Type, c.plan.Format.Type)
	if c.copyInto() == nil {
		return []remedy{c.option(cause, vocabulary.Say(c.words.FileType, c.sample.Type))}
	}
	described := c.words.FileType(c.sample.Type)
	if c.sample.Natural.JSON.StripOuterArray {
		described = append(described, c.words.OuterArray...)
	}
	settings := vocabulary.One("FILE_FORMAT", "("+vocabulary.Join(described, " ")+")")
	if c.sample.Type != plan.Delimited && c.copyInto().Query == nil && !c.hasVariantTarget() {
		settings = append(settings, vocabulary.Snowflake.MatchByName...)
	}
	return []remedy{optionFix(cause, setOption, settings)}
}

func (c *clues) hasVariantTarget() bool {
	return len(c.plan.Columns) == 1 && c.plan.Columns[0].Type.Kind.IsSemiStructured()
}

// unmappedRecords serves JSON and Parquet, where a record is one value unless the statement says how to take it apart.
func unmappedRecords(c *clues) []remedy {
	switch stmt := c.copyInto(); {
	case stmt == nil:
	case c.plan == nil && stmt.Query == nil && findOption(stmt.Options, "MATCH_BY_COLUMN_NAME") == nil:
		const cause = "each record is one value unless its members are matched to columns"
		return []remedy{optionFix(cause, setOption, vocabulary.Snowflake.MatchByName)}
	case c.sample != nil && c.plan.Format.Type == plan.JSON &&
		c.sample.Natural.JSON.StripOuterArray && !c.plan.Format.JSON.StripOuterArray:
		return []remedy{c.option("the file is one array, so it loads as one row", vocabulary.Snowflake.OuterArray)}
	}
	return nil
}

func namesInOtherCase(c *clues) []remedy {
	if c.copyInto() == nil || c.saw(fault.UnmatchedColumn) == nil {
		return nil
	}
	const cause = "the file's names differ from the table's in letter case"
	return []remedy{optionFix(cause, setOption, vocabulary.Snowflake.MatchByName)}
}

func logicalTypes(c *clues) []remedy {
	if c.saw(fault.TimestampUnit) == nil {
		return nil
	}
	return []remedy{c.option("the server would read the Parquet timestamps in the wrong unit", c.words.LogicalTypes)}
}

func uncheckedConstraints(c *clues) []remedy {
	if c.saw(fault.UncheckedConstraints) == nil {
		return nil
	}
	return []remedy{c.option("the table's CHECK constraints and foreign keys are left unchecked", c.words.Checks)}
}
