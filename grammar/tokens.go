package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// TokenKind is a coarse class of token, for completion.
type TokenKind uint8

const (
	SymbolToken TokenKind = iota
	WordToken
	QuotedToken
	StringToken
	NumberToken
	VariableToken
	LocationToken // an unquoted stage or URL
	UnclosedToken // a quote or comment that the text ends in
)

var tokenKinds = [...]TokenKind{
	tokenWord: WordToken, tokenQuoted: QuotedToken, tokenString: StringToken, tokenNumber: NumberToken,
	tokenBinary: NumberToken, tokenVariable: VariableToken, tokenField: VariableToken,
	tokenStage: LocationToken, tokenURL: LocationToken, tokenUnclosed: UnclosedToken,
}

// Token is a token as it was written.
type Token struct {
	Kind TokenKind
	Text string
	Span diag.Span
}

// Tokens cuts any text into tokens, without its comments.
func Tokens(d dialect.Dialect, text string) []Token {
	var tokens []Token
	s := scanner{language: languages[d], text: text}
	for kind, start := s.next(); kind != lexer.EOF; kind, start = s.next() {
		tokens = append(tokens, Token{tokenKinds[kind], text[start:s.pos], diag.Span{Start: start, End: s.pos}})
	}
	return tokens
}

// Flatten joins text's lines for the shell's history: comments go.
// Only a line break inside quotes remains.
func Flatten(d dialect.Dialect, text string) string {
	var line strings.Builder
	end := 0
	for _, t := range Tokens(d, text) {
		if t.Span.Start > end && end > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(t.Text)
		end = t.Span.End
	}
	return line.String()
}
