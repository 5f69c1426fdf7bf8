package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/diag"
)

var (
	// secretOptions hold a credential wherever they stand.
	secretOptions = wordSet{
		"AWS_KEY_ID", "AWS_SECRET_KEY", "AWS_TOKEN", "AZURE_SAS_TOKEN", "MASTER_KEY", "SECRET_STRING",
		"OAUTH_CLIENT_SECRET", "OAUTH_REFRESH_TOKEN", "OLD_PASSWORD",
	}
	// credentialLists are the options whose value is a list of keys.
	credentialLists = wordSet{"CREDENTIAL", "CREDENTIALS", "ERRORFILE_CREDENTIAL", "ENCRYPTION"}
	// publicOptions are all that may be shown of such a list.
	publicOptions = wordSet{"IDENTITY", "TYPE", "AWS_ROLE", "KMS_KEY_ID"}
	// optionWords start a stretch where SECRET or PASSWORD is an option, and dataWords one where it is a column.
	optionWords = append(wordSet{"CREATE", "ALTER", "BACKUP", "RESTORE", "DECRYPTION", "IDENTITY"}, credentialLists...)
	dataWords   = wordSet{";", "AS", "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WHERE", "CHECK", "CASE", "IF"}
	// switchWords turn an option on or off, and so are no secret.
	switchWords = wordSet{"TRUE", "FALSE", "ON", "OFF", "NULL", "NONE", "DEFAULT"}
	// passingWords are the functions whose result is made of their arguments.
	passingWords = wordSet{"CONCAT", "CAST", "COALESCE", "ISNULL", "IFNULL", "NVL", "QUOTENAME"}
	// beforeStatement are the tokens that one of Snowflake's statements may follow.
	beforeStatement = wordSet{";", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT"}
	// beforeOperand are the tokens that an operand of a value may follow.
	beforeOperand = wordSet{"=", ":=", "=>", "DEFAULT", "+", "||", "(", ",", ":"}
)

const (
	// deepestString bounds the search in strings within strings.
	deepestString = 4
)

// secretFinder goes by context, since masking the data in `WHERE password = 'x'` would change a stored
// view or procedure. Its state carries over between the strings that dynamic SQL is joined from.
type secretFinder struct {
	*language
	// known is nil where there is only the text to go by.
	known *Secrets
	// wary also takes what only might be a secret. It is for text that is never run again.
	wary bool
	// inOptions is set after one of the optionWords.
	inOptions bool
	// dangling is set when a string ends just where a secret is due, so that the next operand is one.
	dangling bool
	// carriers are the variables whose values go where a secret is due, by variableKey.
	carriers map[string]bool
	// defined are the procedures that the text creates.
	defined []*signature
	// called are the stored procedures that it has named so far.
	called map[string][]*signature
}

// maxPasses bounds how many variables a secret is followed back through.
const maxPasses = 4

// find reads the text again whenever it learns of a carrier, whose value was given earlier.
func (f *secretFinder) find(text string) (found []diag.Span) {
	for range maxPasses {
		carriers := len(f.carriers)
		f.inOptions, f.dangling, f.defined = false, false, nil
		found = f.inSQL(text, 0)
		if len(f.carriers) == carriers {
			break
		}
	}
	return append(found, secretsInURLs(text)...)
}

func variableKey(name string) string { return upperASCII(strings.Trim(name, `@$"`)) }

func (f *secretFinder) secrecyOf(name string) secrecy {
	level := secrecyOf(name)
	if f.wary && level != public || len(f.carriers) > 0 && f.carriers[variableKey(name)] {
		return secret
	}
	return level
}

func (f *secretFinder) addCarrier(name string) {
	if f.carriers == nil {
		f.carriers = map[string]bool{}
	}
	f.carriers[variableKey(name)] = true
}

// secretScan is the finder's way through one text: the script's own, or that of a string or a comment.
type secretScan struct {
	*secretFinder
	text  string
	depth int
	found []diag.Span
	// recent are the last few tokens, the latest first.
	recent [10]lexer.Token
	// parentheses counts those that are open.
	parentheses int
	// inList is set within one of the credentialLists, and inTable within a table's definition.
	inList, inTable bool
	// foreign is set in the definition of a routine that is not in SQL.
	foreign bool
	// value is the secrecy of the expression that is being read, which began within valueLevel parentheses.
	value      secrecy
	valueLevel int
	call       callScan
}

func (f *secretFinder) inSQL(text string, depth int) []diag.Span {
	s := secretScan{secretFinder: f, text: text, depth: depth}
	tokens := scanner{language: f.language, text: text}
	words := f.words()
	for {
		t := tokens.token(words)
		s.found = append(s.found, f.inComments(text, t.Pos.Column, t.Pos.Offset, depth)...)
		if t.EOF() {
			f.dangling = f.dangling || s.before(0) == "=" && s.isSecretOption(s.recent[1], "x")
			return s.found
		}
		s.take(&t)
		s.follow(&t)
		s.followCall(&t)
		copy(s.recent[1:], s.recent[:])
		s.recent[0] = t
	}
}

// before gives an earlier token, in upper case if it is a word; 0 is the latest.
func (s *secretScan) before(i int) string { return s.recent[i].Value }

func (s *secretScan) written(t lexer.Token) string { return s.text[t.Pos.Offset:tokenEnd(&t)] }

func isText(t *lexer.Token) bool { return t.Type == tokenString || t.Type == tokenUnclosed }

// take notes the secrets in a token.
func (s *secretScan) take(t *lexer.Token) {
	if t.Type == tokenUnclosed && t.Value[0] == '/' {
		s.found = append(s.found, s.inComments(s.text, t.Pos.Offset, len(s.text), s.depth)...)
		return
	}
	span := contents(t)
	body := s.text[span.Start:span.End]
	isOperand := s.takeOperand(t, body)
	switch {
	case isOperand || s.isOptionValue(t, body):
		s.found = append(s.found, span)
		s.dangling = t.Type == tokenUnclosed && body == ""
	case isText(t):
		s.found = append(s.found, s.inString(t)...)
	}
}

// takeOperand follows a value through the operators and functions that keep it whole.
// It reports whether t is a secret part of one.
func (s *secretScan) takeOperand(t *lexer.Token, body string) bool {
	if s.value == public && !s.dangling {
		return false
	}
	switch {
	case isOneOf(t.Value, "+", "||", "(", ":"), passingWords.has(t.Value):
		return false
	case t.Value == ",", t.Value == ")":
		if s.parentheses <= s.valueLevel {
			s.value = public
		}
		return false
	}
	level, dangling := s.value, s.dangling
	s.dangling = false
	if dangling {
		level = secret
	}
	startsOperand := beforeOperand.has(s.before(0)) || s.call.isFirstArgument
	switch {
	case !startsOperand:
	case dangling && strings.Contains(body, "'"): // it goes on after the secret
		return false
	case isText(t), t.Type == tokenQuoted && s.tsql && s.call.inArguments:
		return level.covers(body)
	case t.Type == tokenWord && s.tsql && s.call.inArguments: // EXEC takes a bare word for a string
		return level.covers(body)
	case t.Type == tokenVariable, t.Type == tokenWord && !s.tsql && !s.precedes(t, "("):
		if level == secret && !s.precedes(t, "=") { // that would be an argument's name
			s.addCarrier(t.Value)
		}
		return false
	}
	s.value = public
	return false
}

func (s *secretScan) precedes(t *lexer.Token, text string) bool {
	return strings.HasPrefix(strings.TrimLeft(s.text[tokenEnd(t):], " \t\r\n"), text)
}

// isOptionValue reports whether t is the secret value of an option.
func (s *secretScan) isOptionValue(t *lexer.Token, body string) bool {
	previous := s.before(0)
	switch {
	case previous != "=":
		// CREDENTIALS 'a=b' is a list of keys in one string, as other warehouses take it.
		takesKey := secretOptions.has(previous) || previous == "CREDENTIALS" || previous == "PASSWORD"
		return isText(t) && takesKey && (s.inOptions || previous != "PASSWORD")
	case t.Type == s.punctuation, switchWords.has(t.Value):
		return false
	case isText(t) && s.before(1) == "CREDENTIALS":
		return strings.Contains(body, "=")
	case t.Type == tokenVariable:
		if s.isSecretOption(s.recent[1], "x") {
			s.addCarrier(t.Value)
		}
		return false
	case t.Type == tokenUnclosed && body == "":
		body = "x" // the secret is in the next operand
	}
	isData := s.wary && (isText(t) || t.Type == tokenQuoted) && s.secrecyOf(s.before(1)).covers(body)
	if !isText(t) && !s.takesBareSecret(t) {
		return isData
	}
	return isData || s.isSecretOption(s.recent[1], body)
}

// takesBareSecret is false for an option such as SECRET or COLUMN_ENCRYPTION_KEY, whose bare word names an object.
func (s *secretScan) takesBareSecret(t *lexer.Token) bool {
	name := s.before(1)
	return s.inList || secretOptions.has(name) || strings.HasSuffix(name, "PASSWORD") && !s.precedes(t, "(")
}

func (s *secretScan) isSecretOption(name lexer.Token, value string) bool {
	switch {
	case !isWord(&name):
		return false
	case secretOptions.has(name.Value), s.inList && !publicOptions.has(name.Value):
		return true
	case !s.inOptions, credentialLists.has(name.Value):
		return false
	}
	return MayBeSecret(s.written(name)) && secret.covers(value)
}

// follow keeps track of the context that a token opens or ends.
func (s *secretScan) follow(t *lexer.Token) {
	switch {
	case t.Value == "(":
		s.parentheses++
		s.inList = s.before(0) == "=" && credentialLists.has(s.before(1))
	case t.Value == ")":
		s.parentheses--
		s.inList = false
	case t.Value == "=", t.Value == ":=", t.Value == "=>", t.Value == "DEFAULT":
		s.beginValue(s.secrecyOfTarget(t.Value))
	case t.Value != ";" && !isWord(t):
	case t.Value == "TABLE":
		s.inTable = s.before(0) != "RETURNS"
	case s.before(0) == "LANGUAGE":
		s.foreign = isOneOf(t.Value, "JAVASCRIPT", "PYTHON", "JAVA", "SCALA")
	case t.Value == ";":
		s.inOptions, s.inList, s.inTable, s.foreign = false, false, false, false
	case dataWords.has(t.Value):
		isCreation := t.Value == "IF" && s.inOptions && !s.tsql // IF NOT EXISTS
		s.inOptions, s.inList = isCreation, false
	case optionWords.has(t.Value) && !s.isColumn(t):
		s.inOptions = true
	}
}

// isColumn reports whether one of the optionWords only names a column, as in SELECT identity, password.
func (s *secretScan) isColumn(t *lexer.Token) bool {
	if t.Type == tokenKeyword {
		return false
	}
	previous := s.before(0)
	return previous == "." || isOneOf(previous, "SELECT", "WHERE", "AND", "OR", "SET", "ON") && !s.precedes(t, "= (")
}

func (s *secretScan) beginValue(level secrecy) { s.value, s.valueLevel = level, s.parentheses }

// secrecyOfTarget judges the variable or the parameter that an operator gives a value to.
func (s *secretScan) secrecyOfTarget(operator string) secrecy {
	name := s.written(s.recent[0])
	switch {
	case operator == "=>", s.call.inArguments && s.recent[0].Type == tokenVariable:
		return s.secrecyOfArgument(name)
	case s.tsql && operator == "=":
		return s.secrecyOfDeclared()
	case s.tsql, operator == "DEFAULT" && s.inTable:
		return public
	case operator != "=":
		last := s.beforeParentheses()
		return max(s.secrecyOf(s.written(s.recent[last])), s.secrecyOf(s.written(s.recent[last+1])))
	case s.before(1) == "SET" && s.startsStatement(1):
		return s.secrecyOfVariable(name)
	}
	return public
}

// secrecyOfVariable is for one that outlasts its statement, and so may serve as a credential in a later one.
func (s *secretScan) secrecyOfVariable(name string) secrecy {
	if s.wary {
		return secret
	}
	return s.secrecyOf(name)
}

func (s *secretScan) startsStatement(i int) bool {
	return s.before(i+1) == "" || beforeStatement.has(s.before(i+1))
}

// beforeParentheses passes back over a type's length or precision.
func (s *secretScan) beforeParentheses() int {
	const longest = len("(1,2)")
	if s.before(0) != ")" {
		return 0
	}
	return 1 + slices.IndexFunc(s.recent[:longest], func(t lexer.Token) bool { return t.Value == "(" })
}

// secrecyOfDeclared judges the T-SQL variable before an equals sign, past its type.
func (s *secretScan) secrecyOfDeclared() secrecy {
	i := s.beforeParentheses()
	if isName(&s.recent[i]) {
		i++
	}
	if s.before(i) == "AS" {
		i++
	}
	switch {
	case s.recent[i].Type != tokenVariable:
		return public
	case isOneOf(s.before(i+1), "DECLARE", "SET", "SELECT", ","):
		return s.secrecyOfVariable(s.before(i))
	}
	return s.secrecyOf(s.before(i))
}

// contents spans a token without its quotes.
func contents(t *lexer.Token) diag.Span {
	opener, closer := 0, 0
	switch {
	case strings.HasPrefix(t.Value, "$$"):
		opener, closer = 2, 2
	case t.Type == tokenString, t.Type == tokenQuoted, t.Type == tokenUnclosed:
		opener, closer = strings.IndexAny(t.Value, `'"[`)+1, 1
	}
	if t.Type == tokenUnclosed {
		closer = 0
	}
	return diag.Span{Start: t.Pos.Offset + opener, End: tokenEnd(t) - closer}
}

// inString searches a string as dynamic SQL, and as a connection string.
func (s *secretScan) inString(t *lexer.Token) []diag.Span {
	if s.depth >= deepestString || !mayGiveValue(t.Value) {
		return nil
	}
	f := s.secretFinder
	if s.foreign {
		f = &secretFinder{language: s.language, wary: true}
	}
	span := contents(t)
	body := s.text[span.Start:span.End]
	if t.Value[0] == '$' || t.Type == tokenUnclosed {
		return shift(f.inSQL(body, s.depth+1), span.Start)
	}
	text := f.decode(body)
	found := secretsInConnectionString(text)
	if quote := strings.IndexByte(text, '\''); quote >= 0 && !strings.ContainsAny(text[:quote], " =(") {
		// The string may go on from the middle of an inner one.
		found = append(found, shift(f.inSQL(text[quote+1:], s.depth+1), quote+1)...)
	}
	dangling := f.dangling
	f.dangling = false
	found = append(found, f.inSQL(text, s.depth+1)...)
	f.dangling = f.dangling || dangling
	f.encodedSpans(body, found)
	return shift(found, span.Start)
}

// mayGiveValue is false for a text in which nothing is given a value.
func mayGiveValue(text string) bool {
	return strings.Contains(text, "=") || Mentions(text, "DEFAULT", "CALL", "EXEC")
}

// encodedSpans moves spans from a string's decoded text to its body as written.
func (f *secretFinder) encodedSpans(body string, spans []diag.Span) {
	var offsets []*int
	for i := range spans {
		offsets = append(offsets, &spans[i].Start, &spans[i].End)
	}
	slices.SortFunc(offsets, func(a, b *int) int { return cmp.Compare(*a, *b) })
	var buffer [4]byte
	written, decoded := 0, 0
	for _, offset := range offsets {
		for decoded < *offset {
			text, size := f.appendDecoded(buffer[:0], body[written:])
			written, decoded = written+size, decoded+len(text)
		}
		*offset = written
	}
}

// inComments searches the text between two tokens, since credentials are often left commented out.
func (f *secretFinder) inComments(text string, start, end, depth int) []diag.Span {
	if end-start < len("--a=b") || depth >= deepestString || !mayGiveValue(text[start:end]) {
		return nil
	}
	var found []diag.Span
	inner := secretFinder{language: f.language, known: f.known}
	for line := range strings.Lines(text[start:end]) {
		inner.inOptions, inner.dangling = true, false
		code := strings.TrimLeft(line, " \t-/*")
		found = append(found, shift(inner.inSQL(code, depth+1), start+len(line)-len(code))...)
		start += len(line)
	}
	return found
}

func shift(spans []diag.Span, by int) []diag.Span {
	for i := range spans {
		spans[i].Start += by
		spans[i].End += by
	}
	return spans
}
