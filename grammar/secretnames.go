package grammar

import (
	"slices"
	"strings"
	"unicode"
)

// secrecy says which values given to a name are secret. Each level covers those before it.
type secrecy uint8

const (
	public secrecy = iota
	// secretIfRandom is for names such as @token, which may as well hold a separator or a word.
	secretIfRandom
	// secretUnlessNumber is for names such as @AccountKey, which may as well hold a row's key.
	secretUnlessNumber
	secret
)

// The parts of names, in upper case and without separators.
var (
	secretParts = []string{
		"SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "PWD", "SHAREDACCESSSIGNATURE", "SASTOKEN", "ACCESSTOKEN",
		"AUTHTOKEN", "APITOKEN", "AWSTOKEN", "BEARERTOKEN", "REFRESHTOKEN", "SECURITYTOKEN", "SESSIONTOKEN",
	}
	keyParts = []string{
		"ACCESSKEY", "ACCOUNTKEY", "APIKEY", "APPKEY", "AUTHKEY", "AWSKEY", "AZUREKEY", "BLOBKEY", "ENCRYPTIONKEY",
		"MASTERKEY", "PRIVATEKEY", "SASKEY", "SHAREDKEY", "SIGNINGKEY", "STORAGEKEY", "SUBSCRIPTIONKEY",
	}
	// vagueEndings need a look at the value.
	vagueEndings = []string{"TOKEN", "SIGNATURE", "CREDENTIAL", "CREDENTIALS", "CREDS"}
	// aboutEndings and aboutOpenings name something about a secret, as @SecretName and @UsePassword do.
	aboutEndings = []string{
		"NAME", "NAMES", "COLUMN", "COLUMNS", "COL", "FIELD", "TABLE", "SCHEMA", "DATABASE", "TYPE", "FORMAT", "MODE",
		"FLAG", "LENGTH", "SIZE", "COUNT", "DATE", "TIME", "DAYS", "MINS", "RETRIES", "HISTORY", "CHARS", "VALIDITY",
		"EXPIRY", "POLICY", "PATH", "FILE", "URL", "URI", "ENDPOINT", "SCOPE", "CLAIM", "SQL", "CLAUSE", "MESSAGE",
		"ENABLED", "REQUIRED", "STATUS", "STATE", "LEVEL", "SOURCE",
	}
	aboutOpenings = []string{"IS", "HAS", "USE"}
	// beforeOtherPass are the words after which PASS is a round of work or a verdict, and no password.
	beforeOtherPass = []string{
		"FIRST", "SECOND", "THIRD", "NEXT", "LAST", "FINAL", "LOAD", "QA", "QC", "DQ", "CHECK", "VALIDATION",
	}
)

// IsSecret reports whether a value is a secret when a variable, a parameter or an option of that name holds it.
func IsSecret(name, value string) bool { return secrecyOf(name).covers(value) }

// MayBeSecret reports whether IsSecret holds for that name with any value.
func MayBeSecret(name string) bool { return secrecyOf(name) != public }

func secrecyOf(name string) secrecy {
	if !Mentions(name, secretHints...) {
		return public
	}
	words := wordsOfName(name)
	joined := strings.ReplaceAll(strings.Join(words, ""), "SECRETAR", "")
	endsIn := func(ending string) bool { return strings.HasSuffix(joined, ending) }
	isAbout := slices.Contains(aboutEndings, words[len(words)-1])
	if len(words) == 1 { // it may be several that run together
		isAbout = slices.ContainsFunc(aboutEndings, endsIn)
	}
	endsInPass := len(words) > 1 && words[len(words)-1] == "PASS"
	switch {
	case isAbout, slices.Contains(aboutOpenings, words[0]):
		return public
	case containsAny(joined, secretParts...), slices.Contains(words, "SAS"):
		return secret
	case endsInPass && slices.Contains(beforeOtherPass, words[len(words)-2]):
		return secretIfRandom
	case containsAny(joined, keyParts...), endsInPass:
		return secretUnlessNumber
	case slices.ContainsFunc(vagueEndings, endsIn), joined == "KEY", joined == "PASS", joined == "SIG":
		return secretIfRandom
	}
	return public
}

// secretHints are found in every name that may hold a secret.
var secretHints = []string{"SECRET", "PASS", "PWD", "KEY", "TOKEN", "SAS", "SIG", "CRED"}

// wordsOfName cuts snake_case and CamelCase alike, and gives the words in upper case.
func wordsOfName(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) {
			r = ' '
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(r))
		previous = r
	}
	return strings.Fields(spaced.String())
}

// shortestRandom is the least length of a value that is taken for a secret by its looks.
const shortestRandom = 8

// flagValues answer a question, such as @ResetPassword's.
var flagValues = []string{"Y", "N", "YES", "NO", "TRUE", "FALSE"}

func (s secrecy) covers(value string) bool {
	if s == public || slices.Contains(flagValues, strings.ToUpper(value)) {
		return false
	}
	hasLetter := strings.ContainsFunc(value, unicode.IsLetter)
	hasDigit := strings.ContainsFunc(value, unicode.IsDigit)
	switch s {
	case secretIfRandom:
		return hasLetter && hasDigit && len(value) >= shortestRandom && !strings.ContainsAny(value, " {<")
	case secretUnlessNumber:
		return hasLetter
	}
	return hasLetter || hasDigit
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
