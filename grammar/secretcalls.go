package grammar

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// signature is what a procedure's definition says of its arguments.
type signature struct {
	name       string
	parameters []string
	// finder has read the definition, and knows which parameters end up as credentials.
	finder *secretFinder
}

func (g *signature) secrecyOf(parameter string) secrecy {
	if g.finder == nil {
		return secrecyOf(parameter)
	}
	return g.finder.secrecyOf(parameter)
}

// systemSignatures are SQL Server's own procedures that take a password, up to the last such parameter.
var systemSignatures = map[string][]string{
	"SP_ADDAPPROLE":                   {"rolename", "password"},
	"SP_ADDLINKEDSRVLOGIN":            {"rmtsrvname", "useself", "locallogin", "rmtuser", "rmtpassword"},
	"SP_ADDLOGIN":                     {"loginame", "passwd"},
	"SP_APPROLEPASSWORD":              {"rolename", "newpwd"},
	"SP_CONTROL_DBMASTERKEY_PASSWORD": {"db_name", "password"},
	"SP_PASSWORD":                     {"old password", "new password"},
	"SP_SETAPPROLE":                   {"rolename", "password"},
	"SP_XP_CMDSHELL_PROXY_ACCOUNT":    {"account_name", "password"},
}

var beforeNewProcedure = wordSet{"CREATE", "ALTER", "REPLACE", "SECURE", "TEMP", "TEMPORARY"}

// callScan follows a procedure's name, and then the list of its arguments or of its parameters.
type callScan struct {
	inName, inArguments, inParameters bool
	// defines is set when the name is that of a new procedure.
	defines bool
	// isBare is set for the name that opens a batch, which may be a call without EXEC.
	isBare bool
	// name is as written, and last is its last part's variableKey.
	name, last string
	// level is how many parentheses are open around the list's commas.
	level           int
	position        int
	isFirstArgument bool
	// signatures has one entry for each overload, and none for an unknown procedure.
	signatures []*signature
}

// followCall is called after the token's parenthesis, if it is one, has been counted.
func (s *secretScan) followCall(t *lexer.Token) {
	c := &s.call
	c.isFirstArgument = false
	switch {
	case c.inName:
		s.followName(t)
	case c.inArguments:
		s.followArguments(t)
	case c.inParameters:
		s.followParameters(t)
	}
	switch {
	case c.inArguments, c.inParameters:
	case t.Value == "CALL" && !s.tsql, s.tsql && (t.Value == "EXEC" || t.Value == "EXECUTE"):
		*c = callScan{inName: true}
	case (t.Value == "PROCEDURE" || t.Value == "PROC") && beforeNewProcedure.has(s.before(0)):
		*c = callScan{inName: true, defines: true}
	case s.tsql && s.depth == 0 && s.before(0) == "" && isName(t):
		*c = callScan{inName: true, isBare: true}
		s.followName(t)
	case !s.tsql && t.Value == "(" && s.before(0) == "SET" && s.startsStatement(0):
		*c = callScan{inParameters: true, level: s.parentheses, signatures: []*signature{{finder: s.secretFinder}}}
	case t.Value == "(" && s.before(0) == "=" && s.before(1) == ")" && c.name == "" && c.signatures != nil:
		s.beginArguments() // the values of SET (a, b)
	case t.Value == ";":
		*c = callScan{}
	}
}

func (s *secretScan) followName(t *lexer.Token) {
	c := &s.call
	switch {
	case c.name == "" && (t.Type == tokenVariable || isOneOf(t.Value, "=", "IF", "NOT", "EXISTS")):
	case t.Value == ".":
		c.name += "."
	case isName(t), isWord(t) && s.before(0) == ".":
		if c.name != "" && s.before(0) != "." {
			c.inName = false
			return
		}
		c.name += s.written(*t)
		c.last = variableKey(strings.Trim(t.Value, "[]"))
		if s.tsql && !strings.HasPrefix(s.text[tokenEnd(t):], ".") {
			s.endName()
		}
	case t.Value == "(" && c.name != "":
		s.endName()
	default:
		c.inName = false
	}
}

func (s *secretScan) endName() {
	c := &s.call
	c.inName = false
	if c.defines {
		c.inParameters, c.level = true, s.parentheses
		c.signatures = []*signature{{name: c.last, finder: s.secretFinder}}
		s.defined = append(s.defined, c.signatures[0])
		return
	}
	c.signatures = s.signaturesOf(c.name, c.last)
	s.beginArguments()
}

func (f *secretFinder) signaturesOf(name, last string) []*signature {
	if parameters, ok := systemSignatures[last]; ok {
		return []*signature{{parameters: parameters}}
	}
	inText := slices.DeleteFunc(slices.Clone(f.defined), func(g *signature) bool { return g.name != last })
	if len(inText) > 0 || f.known == nil {
		return inText
	}
	found, asked := f.called[name]
	if !asked {
		found = f.known.signaturesOf(f.language, name, last)
		if f.called == nil {
			f.called = map[string][]*signature{}
		}
		f.called[name] = found
	}
	return found
}

func (s *secretScan) followParameters(t *lexer.Token) {
	c := &s.call
	defined := c.signatures[0]
	startsItem := s.parentheses == c.level && (s.before(0) == "(" || s.before(0) == ",")
	switch {
	case s.parentheses < c.level, t.Value == "AS" && s.recent[0].Type != tokenVariable:
		c.inParameters = false
	case s.tsql && t.Type == tokenVariable:
		defined.parameters = append(defined.parameters, t.Value)
	case !s.tsql && startsItem:
		defined.parameters = append(defined.parameters, s.written(*t))
	}
}

func (s *secretScan) beginArguments() {
	c := &s.call
	c.inArguments, c.isFirstArgument, c.level = true, true, s.parentheses
	s.beginValue(s.secrecyOfPosition())
}

func (s *secretScan) followArguments(t *lexer.Token) {
	c := &s.call
	startsStatement := s.tsql && t.Type == tokenKeyword && t.Value != "NULL" && t.Value != "DEFAULT"
	switch {
	case s.parentheses < c.level, t.Value == ";", startsStatement:
		*c = callScan{}
	case t.Value == "," && s.parentheses == c.level:
		c.position++
		s.beginValue(s.secrecyOfPosition())
	case c.last == "SP_EXECUTESQL" && c.position == 1 && t.Type == tokenString:
		c.signatures = []*signature{s.declaredIn(t)}
	}
}

// declaredIn reads the parameters that sp_executesql takes after its own two.
func (s *secretScan) declaredIn(t *lexer.Token) *signature {
	declared := &signature{parameters: []string{"", ""}, finder: s.secretFinder}
	tokens := scanner{language: s.language, text: s.unquote(t.Value)}
	for kind, start := tokens.next(); kind != lexer.EOF; kind, start = tokens.next() {
		if kind == tokenVariable {
			declared.parameters = append(declared.parameters, tokens.text[start:tokens.pos])
		}
	}
	return declared
}

// secrecyOfPosition judges the argument that comes next, should it have no name.
func (s *secretScan) secrecyOfPosition() (level secrecy) {
	c := &s.call
	isSystem := strings.HasPrefix(c.last, "SP_") || strings.HasPrefix(c.last, "XP_") ||
		strings.HasPrefix(c.last, "SYSTEM$")
	if s.wary && (c.name == "" || len(c.signatures) == 0 && !isSystem && !c.isBare) {
		return secret
	}
	for _, g := range c.signatures {
		if c.position < len(g.parameters) {
			level = max(level, s.secrecyIn(g, g.parameters[c.position]))
		}
	}
	return level
}

func (s *secretScan) secrecyOfArgument(name string) secrecy {
	level := s.secrecyIn(&signature{}, name)
	for _, g := range s.call.signatures {
		level = max(level, g.secrecyOf(name))
	}
	return level
}

func (s *secretScan) secrecyIn(g *signature, parameter string) secrecy {
	level := g.secrecyOf(parameter)
	if s.wary && level != public {
		return secret
	}
	return level
}
