package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/catalog"
	"copyinto/planner/expr/function"
	"copyinto/planner/snowflake"
	"copyinto/planner/tsql"
	"copyinto/planner/value/types"
	"copyinto/repl/client"
)

// complete is liner's word completer; pos counts runes.
func (s *shell) complete(line string, pos int) (head string, choices []string, tail string) {
	before, tail := string([]rune(line)[:pos]), string([]rune(line)[pos:])
	var word string
	if len(s.lines) == 0 && strings.HasPrefix(before, ".") {
		word, choices = s.completeCommand(before)
	} else {
		word, choices = s.completeSQL(before, tail)
	}
	// The editor prints a choice as it is.
	choices = slices.DeleteFunc(choices, func(choice string) bool { return diag.Escape(choice) != choice })
	slices.Sort(choices)
	return before[:len(before)-len(word)], slices.Compact(choices), tail
}

func (s *shell) completeCommand(before string) (word string, choices []string) {
	name, _, hasArgument := strings.Cut(before, " ")
	word = before[strings.LastIndexAny(before, " =")+1:]
	for _, command := range client.Commands() {
		switch {
		case !hasArgument:
			choices = append(choices, command.Name)
		case command.Name == name &&
			(strings.Contains(command.Argument, "FILE") || strings.Contains(command.Argument, "DIR")):
			return word, paths(word)
		case command.Name == name && strings.Contains(command.Argument, "TABLE"):
			choices = append(s.relations(), command.Choices...)
		case command.Name == name:
			choices = command.Choices
		}
	}
	return word, startingWith(word, choices)
}

func (s *shell) completeSQL(before, after string) (word string, choices []string) {
	d := s.Session.Dialect()
	text := s.Splitter.Pending() + before
	tokens := grammar.Tokens(d, text)
	if n := len(tokens); n > 0 && tokens[n-1].Span.End == len(text) &&
		(tokens[n-1].Kind == grammar.UnclosedToken || strings.HasPrefix(tokens[n-1].Text, "file://")) {
		word = strings.TrimPrefix(before[strings.LastIndexAny(before, "' ")+1:], "file://")
		return word, paths(word)
	}
	word = before[len(strings.TrimRightFunc(before, isNamePart)):]
	words := upperWords(grammar.Tokens(d, text[:len(text)-len(word)]))
	previous := ""
	if len(words) > 0 {
		previous = words[len(words)-1]
	}
	switch {
	case strings.HasPrefix(word, "@"):
		return word, startingWith(word, s.stages())
	case slices.Contains([]string{"FROM", "INTO", "JOIN", "UPDATE", "TABLE", "INSERT", "USING", "VIEW"}, previous):
		keywords := inCaseOf(word, []string{"INTO", "OPENROWSET", "TABLE"})
		return word, startingWith(word, append(s.relations(), keywords...))
	case word == "":
		return word, nil
	}
	if options := startingWith(word, inCaseOf(word, optionNames(d, words))); len(options) > 0 {
		return word, options
	}
	word = word[strings.LastIndexByte(word, '.')+1:]
	if columns := startingWith(word, s.columns(upperWords(grammar.Tokens(d, text+after)))); len(columns) > 0 {
		return word, columns
	}
	vocabulary := slices.Concat(grammar.Keywords(d), function.Names(d), types.Names(d))
	return word, startingWith(word, inCaseOf(word, vocabulary))
}

func isNamePart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_$#@%~.", r)
}

func upperWords(tokens []grammar.Token) []string {
	words := make([]string, len(tokens))
	for i, token := range tokens {
		words[i] = strings.ToUpper(strings.Trim(token.Text, `"[]`))
	}
	return words
}

// startingWith keeps the choices that start with word, in any letter case.
func startingWith(word string, choices []string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		return !strings.HasPrefix(strings.ToUpper(choice), strings.ToUpper(word))
	})
}

// inCaseOf writes keywords in lower case for someone who types them so.
func inCaseOf(word string, keywords []string) []string {
	change := strings.ToUpper
	if word != strings.ToUpper(word) {
		change = strings.ToLower
	}
	changed := make([]string, len(keywords))
	for i, keyword := range keywords {
		changed[i] = change(keyword)
	}
	return changed
}

func (s *shell) relations() []string {
	names := []string{"copyinto.loads", "copyinto.rejects"}
	for _, relation := range s.Relations() {
		names = append(names, relation.Name)
	}
	return names
}

func (s *shell) stages() []string {
	sc := s.Session.Scope
	names := []string{"@~"}
	for _, stage := range sc.Catalog.AllObjects(catalog.Stage) {
		names = append(names, "@"+sc.Spell(stage.Name))
	}
	for _, table := range sc.Catalog.AllTables() {
		names = append(names, "@%"+sc.Identifier(table.Name.Object))
	}
	for _, mount := range s.Session.Files.Mounts() {
		names = append(names, mount.Prefix)
	}
	return names
}

// columns lists those of the tables that the statement names.
func (s *shell) columns(words []string) []string {
	var names []string
	for _, table := range s.Session.Scope.Catalog.AllTables() {
		if slices.Contains(words, strings.ToUpper(table.Name.Object)) {
			for _, column := range table.Columns {
				names = append(names, s.Session.Scope.Identifier(column.Name))
			}
		}
	}
	return names
}

func paths(prefix string) []string {
	dir, start := filepath.Split(prefix)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // a folder that cannot be read has nothing to offer
	var found []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if strings.HasPrefix(name, start) && (start != "" || name[0] != '.') &&
			!strings.ContainsFunc(name, unicode.IsControl) {
			found = append(found, dir+name)
		}
	}
	return found
}

// optionNames lists the options that a statement may have, given its words in upper case.
func optionNames(d dialect.Dialect, words []string) []string {
	takesOptions := func(word string) bool {
		return slices.Contains([]string{"COPY", "BULK", "STAGE", "FORMAT", "PUT", "GET", "LIST"}, word)
	}
	if !slices.ContainsFunc(words, takesOptions) {
		return nil
	}
	return append(snowflake.OptionNames(d), tsql.OptionNames(d)...)
}
