// Package run runs each statement that is not control flow. The type switch in dispatch.go sends it to its code,
// in a file whose name starts with its family:
//
//	runner  what surrounds every statement: the lock, the log, secrets, the dialect and the doctor's hint
//	query   queries, and the expressions that may hold them
//	dml     INSERT, UPDATE, DELETE and MERGE, and tables that are made from a query
//	ddl     tables and other objects, and transactions
//	stage   Snowflake's COPY INTO in both directions, its file commands, and stages, file formats and pipes
//	bulk    T-SQL's loads, with their data sources and credentials
//	system  the system views, SHOW and DESCRIBE, and the statements about an account or a server
package run
