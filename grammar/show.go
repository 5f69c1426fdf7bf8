package grammar

import "sync"

// Show is SHOW. Kind is in the plural as written, such as "FILE FORMATS".
type Show struct {
	statement
	Terse   bool    `parser:"'SHOW' @'TERSE'?"`
	Kind    Words   `parser:"((?! 'STARTS' | 'HISTORY') @(Word | 'UNIQUE' | 'ROW' | 'GROUP'))+"`
	History bool    `parser:"@'HISTORY'?"`
	Like    *String `parser:"('LIKE' @@)?"`
	// Preposition is "IN", "ON", "TO", "OF", "FOR" or "". In is the kind of object after it, if one is written.
	Preposition string  `parser:"(@('IN' | 'ON' | 'TO' | 'OF' | 'FOR')"`
	In          Kind    `parser:"@@?"`
	Name        *Name   `parser:"((?! 'STARTS' | 'LIMIT') @@)?)?"`
	StartsWith  *String `parser:"('STARTS' 'WITH' @@)?"`
	Limit       string  `parser:"('LIMIT' @Number"`
	// From is the name after which a page of Limit rows starts.
	From *String    `parser:"('FROM' @@)?)?"`
	Rest *Remainder `parser:"@@?"`
}

// Describe is DESCRIBE or DESC. Kind is "" when none is written.
type Describe struct {
	statement
	Kind      Kind       `parser:"('DESCRIBE' | 'DESC') ((?! Word (';' | '.' | EOF)) @@)?"`
	Name      *Name      `parser:"@@"`
	Signature []*Type    `parser:"('(' (@@ (',' @@)*)? ')')?"`
	Rest      *Remainder `parser:"@@?"`
}

// shown is what Show reads: every kind of object, and a few things besides.
var shown = sync.OnceValue(func() map[string]bool {
	plurals := phrases(`COLUMNS, EXPORTED KEYS, FUTURE GRANTS, GRANTS, IMPORTED KEYS, OBJECTS, PARAMETERS,
		PRIMARY KEYS, UNIQUE KEYS, USER PROCEDURES, USER FUNCTIONS, VARIABLES`)()
	for _, set := range []map[string]bool{snowflakeKinds.stored(), snowflakeKinds.others()} {
		for kind := range set {
			plurals[Kind(kind).Plural()] = true
		}
	}
	return plurals
})

// neverShown is the rest of what Snowflake's SHOW lists.
var neverShown = phrases(`AVAILABLE LISTINGS, AVAILABLE OFFERS, AVAILABLE ORGANIZATION PROFILES, BACKUPS,
	BUILTIN FUNCTIONS, CALLER GRANTS, CHANNELS, CLASSES, COMMITTED TASKS, COMPUTE POOL INSTANCE FAMILIES,
	CONFIGURATIONS, CORTEX BASE MODELS, DELEGATED AUTHORIZATIONS, DEPLOYMENTS, ENDPOINTS, ENTITIES,
	EVENT ROUTING TABLE, FILES, GIT BRANCHES, GIT TAGS, GLOBAL ACCOUNTS, IMAGES,
	JOB SERVICES, LOCKS, MATERIALIZATIONS, MFA METHODS, NODES, OBJECTS OWNED, OFFERS, OPENFLOW CONNECTOR DEFINITIONS,
	ORGANIZATION CONTRACTS, PACKAGES, PRICING PLANS, PRIVILEGES, REFERENCES, REGIONS, RELEASE CHANNELS,
	RELEASE DIRECTIVES, REPLICATION ACCOUNTS, REPLICATION DATABASES, RULES, RUN, RUNS, SCHEMA VARIABLES,
	SEMANTIC DIMENSIONS, SEMANTIC FACTS, SEMANTIC METRICS, SERVICE CONTAINERS, SERVICE INSTANCES, SERVICE VOLUMES,
	SHARED CONTENT, SPECIFICATIONS, TELEMETRY EVENT DEFINITIONS, TRANSACTIONS, USER KEY PAIRS,
	USER PATS, USER PROGRAMMATIC ACCESS TOKENS, USER WORKLOAD IDENTITY AUTHENTICATION METHODS, VERSIONS`)

func (c cursor) show() Statement {
	n := 1
	if c.at("SHOW", "TERSE") {
		n++
	}
	plural, words := c.phraseAt(n, func(phrase string) bool { return shown()[phrase] || neverShown()[phrase] })
	switch {
	case c.atClass(n):
		return c.passOver("SHOW of a class's instances")
	case words == 0:
		c.failAhead(n)
	case neverShown()[plural]:
		return c.passOver("SHOW " + plural)
	}
	return required[Show](c)
}

// neverDescribed is what Snowflake's DESCRIBE takes besides the kinds of object.
var neverDescribed = phrases(`AVAILABLE LISTING, AVAILABLE ORGANIZATION PROFILE, CONFIGURATION,
	OPENFLOW CONNECTOR DEFINITION, RESULT, SEARCH OPTIMIZATION, SPECIFICATION, TRANSACTION`)

func (c cursor) describe() Statement {
	what, words := c.phraseAt(1, func(phrase string) bool { return neverDescribed()[phrase] })
	if words > 0 && !c.endsAt(1+words) {
		return c.passOver("DESCRIBE " + what)
	}
	return required[Describe](c)
}
