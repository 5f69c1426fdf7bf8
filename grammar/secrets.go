package grammar

import (
	"slices"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// The rule for secrets is in this file and its neighbours, and nowhere else. A secret is the value of an option, a
// variable or a parameter that is named like one (secretnames.go), wherever SQL gives it (secretfinder.go and
// secretcalls.go), and the user information or the signature of a URL (secreturls.go).

// Mask stars out the secrets in any text, whether or not it is valid SQL.
func Mask(d dialect.Dialect, text string) string {
	source := diag.Source{Text: text}
	findSecrets(d, &source)
	return source.Masked()
}

// findSecrets adds to a source's secrets those that its text alone gives away.
func findSecrets(d dialect.Dialect, source *diag.Source) {
	if mayHoldSecret(source.Text) {
		f := secretFinder{language: languages[d]}
		source.Hide(f.find(source.Text)...)
	}
}

var secretStatementHints = append([]string{"CRYPTION", "SP_"}, secretHints...)

// mayHoldSecret is a quick test that spares most statements a second lexing.
func mayHoldSecret(text string) bool {
	if strings.Contains(text, "://") {
		return true
	}
	givesValue := strings.Contains(text, "=") || Mentions(text, "FAULT", "CRED", "PASS", "SP_")
	return givesValue && Mentions(text, secretStatementHints...)
}

// Secrets is the rule together with what one session knows: its procedures, and the secrets that it has met.
type Secrets struct {
	// Definitions returns the CREATE statements of the stored procedure that a name, as written, stands for.
	Definitions func(name string) []string

	// values are the secrets met so far, the latest last.
	values []string
	// stored are the signatures that have been read from Definitions, by text.
	stored map[string][]*signature
	// seen are those of the procedures in any text, by name. A check has no others.
	seen map[string]*signature
	// searched is the last source that Shown was given, and found is its copy with the secrets of both languages.
	searched, found *diag.Source
}

const (
	// shortestValue keeps a secret such as "sa" from starring out ordinary words. Its own place is masked all the same.
	shortestValue = 6
	mostValues    = 256
)

// Find marks a source's secrets, and remembers them.
// Call it before the source is parsed, so that a syntax error shows none.
func (s *Secrets) Find(d dialect.Dialect, source *diag.Source) {
	opensWithName := d.IsTSQL() && strings.Contains(source.Text[:indexOrEnd(source.Text, " \t")], ".")
	if opensWithName || Mentions(source.Text, "EXEC", "CALL", "PROC") || mayHoldSecret(source.Text) {
		f := secretFinder{language: languages[d], known: s}
		source.Hide(f.find(source.Text)...)
		for _, defined := range f.defined {
			if s.seen == nil {
				s.seen = map[string]*signature{}
			}
			s.seen[defined.name] = defined
		}
	}
	for _, span := range source.Secrets {
		s.Remember(source.Text[span.Start:span.End])
	}
}

// TakesSecret reports whether a procedure that Find has seen defined has a parameter that may hold a secret.
func (s *Secrets) TakesSecret(procedure string) bool {
	defined := s.seen[variableKey(procedure)]
	return defined != nil && slices.ContainsFunc(defined.parameters, func(parameter string) bool {
		return defined.secrecyOf(parameter) != public
	})
}

// Remember keeps a secret out of later messages and histories, however it gets there.
func (s *Secrets) Remember(value string) {
	if len(value) < shortestValue || !secret.covers(value) || slices.Contains(s.values, value) {
		return
	}
	if len(s.values) == mostValues {
		s.values = slices.Delete(s.values, 0, 1)
	}
	s.values = append(s.values, strings.Clone(value))
}

func (s *Secrets) signaturesOf(l *language, name, last string) (found []*signature) {
	var definitions []string
	if s.Definitions != nil {
		definitions = s.Definitions(name)
	}
	if len(definitions) == 0 && s.seen[last] != nil {
		return []*signature{s.seen[last]}
	}
	if s.stored == nil {
		s.stored = map[string][]*signature{}
	}
	for _, text := range definitions {
		if _, read := s.stored[text]; !read {
			s.stored[text] = nil // a procedure may call itself
			f := secretFinder{language: l, known: s}
			f.find(text)
			s.stored[text] = f.defined[:min(1, len(f.defined))]
		}
		found = append(found, s.stored[text]...)
	}
	return found
}

// Shown returns a copy of a source to take an excerpt from. Its secrets include the remembered ones,
// and those of either language, since an error may come of running it in the wrong one.
func (s *Secrets) Shown(source *diag.Source) *diag.Source {
	if source != s.searched { // one long procedure may have hundreds of findings
		s.searched, s.found = source, new(*source)
		findSecrets(dialect.Snowflake, s.found)
		findSecrets(dialect.SQLServer, s.found)
	}
	shown := *source
	shown.Hide(s.found.Secrets...)
	s.hideRemembered(&shown)
	return &shown
}

func (s *Secrets) hideRemembered(source *diag.Source) {
	for _, value := range s.values {
		source.HideText(value)
	}
}

// MaskMessage stars out the secrets in a text that is not SQL.
func (s *Secrets) MaskMessage(text string) string {
	message := diag.Source{Text: text}
	s.hideRemembered(&message)
	if containsAny(text, "=", "://") {
		message.Hide(secretsInURLs(text)...)
	}
	return message.Masked()
}

// MaskVariable gives a variable's value as a list of variables may show it.
func (s *Secrets) MaskVariable(name, value string) string {
	if IsSecret(name, value) {
		return strings.Repeat("*", len(value))
	}
	return s.MaskMessage(value)
}

// MaskHistory stars out more than Find does, since a history is kept for long and nothing runs from it: any string that
// is given to a session's variable, to a column that is named like a secret, or to an unknown procedure.
func (s *Secrets) MaskHistory(d dialect.Dialect, text string) string {
	entry := diag.Source{Text: text}
	s.hideRemembered(&entry)
	if strings.Contains(text, "://") || Mentions(text, "SET", "DECLARE", "CALL", "EXEC") || mayHoldSecret(text) {
		f := secretFinder{language: languages[d], known: s, wary: true}
		entry.Hide(f.find(text)...)
	}
	return entry.Masked()
}

// MaskTyped is MaskHistory for text that may be in the other language.
func (s *Secrets) MaskTyped(d dialect.Dialect, text string) string {
	return s.Shown(&diag.Source{Text: s.MaskHistory(d, text)}).Masked()
}

// MaskScript stars out the secrets of a whole script, those that its client commands set included.
func (s *Secrets) MaskScript(d dialect.Dialect, text string) string {
	var masked strings.Builder
	for line := range strings.Lines(s.Shown(&diag.Source{Text: Mask(d, text)}).Masked()) {
		words := strings.FieldsFunc(line, func(r rune) bool { return isBlank(r) || r == '=' })
		isSet := len(words) > 2 && (strings.EqualFold(words[0], ":setvar") || strings.EqualFold(words[0], "!define"))
		if isSet && IsSecret(words[1], words[2]) || len(words) > 2 && strings.EqualFold(words[0], ":connect") {
			line = s.MaskCommand(strings.TrimSpace(line)) + "\n"
		}
		masked.WriteString(line)
	}
	return masked.String()
}

// MaskCommand is MaskHistory for a client's command. It keeps nothing after the name of a variable or of a server.
func (s *Secrets) MaskCommand(line string) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return r == '=' || isBlank(r) })
	const kept = 2
	if len(words) <= kept {
		return s.MaskMessage(line)
	}
	command := strings.ToLower(words[0])
	if isOneOf(command, ":setvar", "!define", ":connect", "!connect") || command == "!set" && MayBeSecret(words[1]) {
		return s.MaskMessage(strings.Join(words[:kept], " "))
	}
	return Mask(dialect.Snowflake, s.MaskMessage(line))
}
