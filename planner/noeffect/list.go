package noeffect

const (
	noPrivileges      = "A session may do anything: no privilege is checked, and nobody logs in"
	noCompute         = "Every statement runs on this machine"
	noStorage         = "They choose how rows are stored, and SQLite does that"
	noPlans           = "They choose how a result is found, and SQLite does that"
	noLocks           = "One run writes at a time, and a reader sees only what is committed"
	onlyAmongSessions = "It limits only the [waits among a server's sessions](storage.md#the-sessions-of-a-server)"
	noSchedule        = "Nothing runs by the clock"
	noTimeTravel      = "Time Travel is not supported, and a stream never goes stale by the clock"
	noTelemetry       = "No telemetry is kept"
	noReplicas        = "There is one copy of the data"
	noCaches          = "No result or plan is kept from one run to the next"
	onlyValue         = "It is how copyinto always behaves. Any other value is not supported"
	noPolicies        = "No policy is ever attached"
	noInstances       = "For a kind that cannot be created here, there is never such an object"
)

// list is everything that is accepted and has no effect, apart from the options of loads and stages, which
// have tables of their own. Nothing in it changes which rows a statement stores or returns.
var list = []row{
	{snowflakeStatements, "GRANT ..., REVOKE ..., USE SECONDARY ROLES ...", noPrivileges},
	{snowflakeStatements, "DROP kind ..., COMMENT ON kind ...", noInstances},

	{snowflakeKinds, "WAREHOUSE, INTERACTIVE WAREHOUSE, COMPUTE POOL, RESOURCE MONITOR", noCompute},
	{snowflakeKinds, `ACCOUNT, USER, ROLE, APPLICATION|DATABASE ROLE, NETWORK RULE, SECRET,
		AUTHENTICATION|FEATURE|INGRESS|NETWORK|PACKAGES|PASSWORD|SESSION POLICY`, noPrivileges},
	{snowflakeKinds, `INTEGRATION, API|CATALOG|NOTIFICATION|SECURITY|STORAGE INTEGRATION, EXTERNAL ACCESS INTEGRATION,
		EXTERNAL VOLUME`, "Files are reached through mounts and your own credentials, and no message is sent"},
	{snowflakeKinds, "AGGREGATION|JOIN|MASKING|PRIVACY|PROJECTION POLICY, ROW ACCESS POLICY, STORAGE LIFECYCLE POLICY",
		"A policy does nothing until it is attached, which is not supported"},
	{snowflakeKinds, "TAG, CONTACT", "They label objects"},
	{snowflakeKinds, "SHARE", "There is no other account to read it"},
	{snowflakeKinds, "ALERT", noSchedule},
	{snowflakeKinds, "GIT|IMAGE REPOSITORY, NOTEBOOK, STREAMLIT", "They hold code that no supported statement runs"},

	{accounts, `PASSWORD, LOGIN_NAME, DISPLAY_NAME, FIRST_NAME, MIDDLE_NAME, LAST_NAME, EMAIL, TYPE, DISABLED,
		MUST_CHANGE_PASSWORD, DAYS_TO_EXPIRY, MINS_TO_*, RSA_PUBLIC_KEY*, WORKLOAD_IDENTITY, DISABLE_MFA, EXT_AUTHN_*,
		DEFAULT_ROLE, DEFAULT_SECONDARY_ROLES, DEFAULT_MFA_METHOD, ALLOWED_INTERFACES, RESET PASSWORD, ENROLL MFA,
		ADD|MODIFY|REMOVE|ROTATE ..., AUTHENTICATION|FEATURE|INGRESS|NETWORK|PACKAGES|PASSWORD|SESSION POLICY ...,
		NETWORK_POLICY, ALLOW_CLIENT_MFA_CACHING, ALLOW_ID_TOKEN, ENABLE_IDENTIFIER_FIRST_LOGIN, ENFORCE_*,
		EXTERNAL_OAUTH_*, LOGIN_IDP_REDIRECT, SAML_IDENTITY_PROVIDER, SSO_LOGIN_PAGE, DISABLE_USER_PRIVILEGE_GRANTS,
		ENABLE_INTERNAL_STAGES_PRIVATELINK, ENABLE_UNREDACTED_*, PERIODIC_DATA_REKEYING`, noPrivileges},
	{accounts, `RESOURCE_MONITOR, DEFAULT_WAREHOUSE, MAX_CONCURRENCY_LEVEL, ABORT ALL QUERIES, CORTEX_*,
		ENABLE_EGRESS_COST_OPTIMIZER, USE_WORKSPACES_FOR_SQL`, noCompute},
	{accounts, "DEFAULT_NAMESPACE, QUERY_TAG", "On a user, they are for those who log in. Write `USE` in a script"},
	{accounts, "MIN_DATA_RETENTION_TIME_IN_DAYS, MIN_STAGE_UNDROP_RETENTION_TIME_IN_DAYS", noTimeTravel},
	{accounts, "PREVENT_LOAD_FROM_INLINE_URL=FALSE, PREVENT_UNLOAD_*=FALSE, REQUIRE_STORAGE_INTEGRATION_*=FALSE",
		onlyValue},

	{tags, "ALLOWED_VALUES, ADD|DROP ALLOWED_VALUES, PROPAGATE, ON_CONFLICT", "Tags are not kept on objects"},
	{tags, "UNSET MASKING POLICY ...", noPolicies},

	{snowflakeNamespaces, `DATA_RETENTION_TIME_IN_DAYS, MAX_DATA_EXTENSION_TIME_IN_DAYS,
		STAGE_UNDROP_RETENTION_TIME_IN_DAYS`, noTimeTravel},
	{snowflakeNamespaces, `MANAGED ACCESS, ENABLE|DISABLE MANAGED ACCESS, OBJECT_VISIBILITY, OAUTH_*,
		FEATURE POLICY ...`, noPrivileges},
	{snowflakeNamespaces, `EXTERNAL_VOLUME, CATALOG, CATALOG_SYNC*, BASE_LOCATION_PREFIX, ICEBERG_*, ENABLE_ICEBERG_*,
		ENABLE_DATA_COMPACTION, REPLACE_INVALID_CHARACTERS, STORAGE_SERIALIZATION_POLICY, IGNORE HYBRID TABLES`,
		"They concern Iceberg and hybrid tables, which are not supported"},
	{snowflakeNamespaces, `EVENT_TABLE, LOG_LEVEL, LOG_EVENT_LEVEL, METRIC_LEVEL, TRACE_LEVEL, CLASSIFICATION_PROFILE,
		DATA_QUALITY_MONITORING_SETTINGS`, noTelemetry},
	{snowflakeNamespaces, `DEFAULT_NOTEBOOK_*, DEFAULT_STREAMLIT_*, SERVERLESS_TASK_*, USER_TASK_*,
		SUSPEND_TASK_AFTER_NUM_FAILURES, TASK_AUTO_RETRY_ATTEMPTS, ENABLE_CONSOLE_OUTPUT`, noCompute},
	{snowflakeNamespaces, "ENABLE|DISABLE REPLICATION|FAILOVER ..., REPLICABLE_WITH_FAILOVER_GROUPS", noReplicas},
	{snowflakeNamespaces, `DEFAULT_DDL_COLLATION=, PIPE_EXECUTION_PAUSED=FALSE, QUOTED_IDENTIFIERS_IGNORE_CASE=FALSE`,
		onlyValue},

	{governance, "SET|UNSET TAG|CONTACT ..., TAG, CONTACT, UNSET DCM PROJECT", "They label objects"},
	{governance, `UNSET MASKING|PROJECTION|AGGREGATION|JOIN POLICY,
		DROP ROW ACCESS POLICY name, DROP ALL ROW ACCESS POLICIES, DROP STORAGE LIFECYCLE POLICY,
		DROP PRIVACY POLICY name`, noPolicies},

	{snowflakeTables, `CLUSTER BY ..., DROP CLUSTERING KEY, RECLUSTER ..., SUSPEND|RESUME RECLUSTER, RESUME,
		ADD|DROP SEARCH OPTIMIZATION ...`, noStorage},
	{snowflakeTables, `DATA_RETENTION_TIME_IN_DAYS, MAX_DATA_EXTENSION_TIME_IN_DAYS, ROW_TIMESTAMP`, noTimeTravel},
	{snowflakeTables, "DATA_METRIC_SCHEDULE, ADD|DROP|MODIFY DATA METRIC FUNCTION ...", noSchedule},
	{snowflakeTables, "SECURE", noPrivileges},
	{snowflakeTables, `DEFAULT_DDL_COLLATION=, ICEBERG_DEFAULT_DDL_COLLATION=, ERROR_LOGGING=FALSE`, onlyValue},

	{dynamicTables, "WAREHOUSE, INITIALIZATION_WAREHOUSE", noCompute},
	{dynamicTables, "REFRESH_MODE", "Every refresh runs the whole query, and writes the rows that differ"},
	{dynamicTables, "LOG_LEVEL", noTelemetry},

	{tasks, `ALLOW_OVERLAPPING_EXECUTION, OVERLAP_POLICY, TARGET_COMPLETION_INTERVAL,
		SUSPEND_TASK_AFTER_NUM_FAILURES`, noSchedule},
	{tasks, "WAREHOUSE, SERVERLESS_TASK_*, USER_TASK_*", noCompute},
	{tasks, "ERROR_INTEGRATION, SUCCESS_INTEGRATION, TASK_AUTO_RETRY_ATTEMPTS",
		"A task's error is shown, and fails the run"},
	{tasks, "EXECUTE AS ...", noPrivileges},

	{snowflakeProcedures, "VOLATILE, IMMUTABLE", "A procedure runs at every call"},
	{snowflakeProcedures, "SECURE, EXTERNAL_ACCESS_INTEGRATIONS, SECRETS", noPrivileges},
	{snowflakeProcedures, "LOG_LEVEL, LOG_EVENT_LEVEL, METRIC_LEVEL, TRACE_LEVEL, AUTO_EVENT_LOGGING", noTelemetry},

	{functions, "SECURE, EXTERNAL_ACCESS_INTEGRATIONS, SECRETS", noPrivileges},
	{functions, "LOG_LEVEL, LOG_EVENT_LEVEL, METRIC_LEVEL, TRACE_LEVEL", noTelemetry},

	{SessionParameters, `ABORT_DETACHED_QUERY, HYBRID_TABLE_LOCK_TIMEOUT,
		STATEMENT_QUEUED_TIMEOUT_IN_SECONDS`, "They limit waits and costs on a shared service"},
	{SessionParameters, "LOCK_TIMEOUT", onlyAmongSessions},
	{SessionParameters, "STATEMENT_TIMEOUT_IN_SECONDS", "It limits only the statements of [a driver](serve.md)"},
	{SessionParameters, "USE_CACHED_RESULT", noCaches},
	{SessionParameters, `LOG_LEVEL, LOG_EVENT_LEVEL, METRIC_LEVEL, TRACE_LEVEL, ACTIVE_PYTHON_PROFILER,
		PYTHON_PROFILER_*, ENABLE_UNHANDLED_EXCEPTIONS_REPORTING, OPT_OUT_ERROR_LOGGING`, noTelemetry},
	{SessionParameters, `CLIENT_*, JDBC_*, ODBC_*, JS_TREAT_INTEGER_AS_BIGINT, MULTI_STATEMENT_COUNT,
		QUERY_RESULT_FORMAT, GO_QUERY_RESULT_FORMAT, PYTHON_CONNECTOR_QUERY_RESULT_FORMAT, S3_STAGE_VPCE_DNS_NAME,
		AUTOCOMMIT_API_SUPPORTED`, "They are for drivers and their connections"},
	{SessionParameters, "GEOGRAPHY_OUTPUT_FORMAT, GEOMETRY_OUTPUT_FORMAT, ENABLE_GET_DDL_USE_DATA_TYPE_ALIAS",
		"They concern types and functions that are not supported"},
	{SessionParameters, "NOORDER_SEQUENCE_AS_DEFAULT", "Values in order suit either setting"},
	{SessionParameters, `DEFAULT_NULL_ORDERING=LAST, ENABLE_UNLOAD_PHYSICAL_TYPE_OPTIMIZATION=TRUE, JSON_INDENT=2,
		ROWS_PER_RESULTSET=0, SIMULATED_DATA_SHARING_CONSUMER=, STRICT_JSON_OUTPUT=FALSE,
		TIMESTAMP_DAY_IS_ALWAYS_24H=FALSE, TIMESTAMP_TYPE_MAPPING=TIMESTAMP_NTZ, TRANSACTION_ABORT_ON_ERROR=FALSE,
		TWO_DIGIT_CENTURY_START=1970, UNSUPPORTED_DDL_ACTION=IGNORE, WEEK_OF_YEAR_POLICY=0`, onlyValue},
	{SessionParameters, "TRANSACTION_DEFAULT_ISOLATION_LEVEL", noLocks},

	{stageRefreshes, "REFRESH, SUBPATH", "Every statement lists a stage's files afresh"},

	{tsqlStatements, `GRANT|REVOKE|DENY ..., EXEC|EXECUTE AS CALLER, REVERT ..., OPEN|CLOSE MASTER|SYMMETRIC KEY ...,
		CLOSE ALL SYMMETRIC KEYS, ADD SIGNATURE|COUNTER ...`, noPrivileges},
	{tsqlStatements, "ADD SENSITIVITY CLASSIFICATION ...", "It labels columns"},
	{tsqlStatements, "UPDATE STATISTICS ...", noPlans},
	{tsqlStatements, "CHECKPOINT, RECONFIGURE ..., KILL ...", "There is no server, and no other session"},
	{tsqlStatements, "BACKUP ...", "No file is written. `RESTORE` is not supported, so nothing can depend on one"},
	{tsqlStatements, "DROP kind ...", noInstances},

	{tsqlKinds, `LOGIN, USER, ROLE, APPLICATION|SERVER ROLE, AUTHORIZATION, CREDENTIAL, CERTIFICATE,
		ASYMMETRIC|MASTER|SYMMETRIC KEY, SERVICE MASTER KEY, DATABASE ENCRYPTION KEY`, noPrivileges},
	{tsqlKinds, "STATISTICS, DATABASE SCOPED CONFIGURATION", noPlans},
	{tsqlKinds, "PARTITION FUNCTION|SCHEME", noStorage},
	{tsqlKinds, "WORKLOAD CLASSIFIER|GROUP, RESOURCE GOVERNOR|POOL", noCompute},
	{tsqlKinds, "EVENT SESSION, SERVER AUDIT, DATABASE|SERVER AUDIT SPECIFICATION", noTelemetry},
	{tsqlKinds, "FULLTEXT CATALOG|INDEX|STOPLIST, SEARCH PROPERTY LIST", "The queries that use them are not supported"},
	{tsqlKinds, "XML SCHEMA COLLECTION",
		"A value must be well-formed, and is not checked against a schema. The run warns"},
	{tsqlKinds, "XML|SPATIAL INDEX, PRIMARY|SELECTIVE XML INDEX", noPlans},

	{tsqlNamespaces, `PRIMARY, LOG, DEFAULT, FILEGROUP name, CONTAINS name, FILESTREAM,
		ADD|REMOVE FILE|FILEGROUP|LOG ...,
		MODIFY FILE, MODIFY FILEGROUP name DEFAULT|READ_WRITE|READWRITE|AUTOGROW_*|NAME, AUTO_CLOSE, AUTO_SHRINK,
		MIXED_PAGE_ALLOCATION, PERSISTENT_LOG_BUFFER, PAGE_VERIFY CHECKSUM|TORN_PAGE_DETECTION|NONE,
		TORN_PAGE_DETECTION, ENCRYPTION, ENCRYPTION SUSPEND|RESUME, DATA_LAKE_LOG_PUBLISHING, VORDER`, noStorage},
	{tsqlNamespaces, `RECOVERY FULL|BULK_LOGGED|SIMPLE, TARGET_RECOVERY_TIME, SECONDS, MINUTES, DELAYED_DURABILITY,
		ACCELERATED_DATABASE_RECOVERY, BACKUP_STORAGE_REDUNDANCY`, "A commit is always durable"},
	{tsqlNamespaces, `AUTO_CREATE_STATISTICS, AUTO_UPDATE_STATISTICS*, AUTOMATIC_TUNING, DATE_CORRELATION_OPTIMIZATION,
		PARAMETERIZATION SIMPLE|FORCED, QUERY_STORE, QUERY_STORE CLEAR, QUERY_STORE CLEAR ALL, RESULT_SET_CACHING,
		PROACTIVE_STATISTICS_REFRESH`, noPlans},
	{tsqlNamespaces, `ALLOW_SNAPSHOT_ISOLATION, READ_COMMITTED_SNAPSHOT, MEMORY_OPTIMIZED*, OPTIMIZED_LOCKING,
		SINGLE_USER, RESTRICTED_USER, MULTI_USER, ROLLBACK IMMEDIATE|AFTER, NO_WAIT`, noLocks},
	{tsqlNamespaces, "AUTHORIZATION name, CONTAINMENT, DB_CHAINING, TRUSTWORTHY", noPrivileges},
	{tsqlNamespaces, "MODIFY, EDITION, MAXSIZE, SERVICE_OBJECTIVE, MANUAL_CUTOVER, PERFORM_CUTOVER", noCompute},
	{tsqlNamespaces, "HADR|PARTNER|WITNESS ..., ADD|REMOVE SECONDARY ...", noReplicas},
	{tsqlNamespaces, `ANSI_NULL_DEFAULT, ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL,
		CURSOR_CLOSE_ON_COMMIT, QUOTED_IDENTIFIER`, "Drivers set these for each session, whatever the database says"},
	{tsqlNamespaces, `ENABLE_BROKER, DISABLE_BROKER, NEW_BROKER, ERROR_BROKER_CONVERSATIONS, HONOR_BROKER_PRIORITY,
		CHANGE_TRACKING, DATA_RETENTION, TEMPORAL_HISTORY_RETENTION, DEFAULT_FULLTEXT_LANGUAGE, TRANSFORM_NOISE_WORDS`,
		"They concern features that are not supported"},
	{tsqlNamespaces, `ONLINE, READ_WRITE, NUMERIC_ROUNDABORT OFF, RECURSIVE_TRIGGERS OFF, NESTED_TRIGGERS=ON,
		CURSOR_DEFAULT GLOBAL, TWO_DIGIT_YEAR_CUTOFF=2049, COMPATIBILITY_LEVEL=130|140|150|160|170, LEDGER=OFF,
		CATALOG_COLLATION=DATABASE_DEFAULT|SQL_LATIN1_GENERAL_CP1_CI_AS`, onlyValue},

	{fleeting, "OFFLINE", "It only ends other sessions, and there are none"},

	{tsqlTables, `DISTRIBUTION, HEAP, CLUSTERED INDEX, CLUSTERED COLUMNSTORE INDEX, ORDER, CLUSTER BY,
		PARTITION, LOCATION, MEMORY_OPTIMIZED, DURABILITY, FILESTREAM_ON, REBUILD, SPLIT|MERGE RANGE`, noStorage},
	{tsqlTables, "LOCK_ESCALATION", noLocks},
	{tsqlTables, "ENABLE|DISABLE CHANGE_TRACKING", "The functions that read the changes are not supported"},
	{tsqlTables, "SYSTEM_VERSIONING=OFF, LEDGER=OFF, DATA_DELETION=OFF", onlyValue},

	{indexes, `PAD_INDEX, FILLFACTOR, DATA_COMPRESSION, XML_COMPRESSION, ON PARTITIONS, COMPRESSION_DELAY, BUCKET_COUNT,
		COMPRESS_ALL_ROW_GROUPS, LOB_COMPACTION, SORT_IN_TEMPDB, MAXDOP, MOVE TO name, FILESTREAM_ON name`, noStorage},
	{indexes, "STATISTICS_NORECOMPUTE, STATISTICS_INCREMENTAL, BOUNDING_BOX, GRIDS, CELLS_PER_OBJECT", noPlans},
	{indexes, `ALLOW_ROW_LOCKS, ALLOW_PAGE_LOCKS, OPTIMIZE_FOR_SEQUENTIAL_KEY, ONLINE, RESUMABLE, MAX_DURATION,
		WAIT_AT_LOW_PRIORITY`, noLocks},
	{indexes, "REORGANIZE, RESUME, PAUSE, ABORT", "An index is always whole and up to date"},

	{TableHints, `NOLOCK, NOWAIT, PAGLOCK, READCOMMITTED, READCOMMITTEDLOCK, READPAST, READUNCOMMITTED, ROWLOCK,
		TABLOCK`, noLocks},
	{TableHints, "FORCESCAN, FORCESEEK, INDEX, NOEXPAND, SPATIAL_WINDOW_MAX_CELLS", noPlans},

	{QueryHints, `HASH|ORDER GROUP, CONCAT|HASH|MERGE UNION, HASH|LOOP|MERGE JOIN, EXPAND VIEWS, FAST, FORCE ORDER,
		FORCE|DISABLE EXTERNALPUSHDOWN|SCALEOUTEXECUTION, FORCE SINGLE NODE PLAN, FORCE DISTRIBUTED PLAN,
		DISABLE_OPTIMIZED_PLAN_FORCING, IGNORE_NONCLUSTERED_COLUMNSTORE_INDEX, KEEP|KEEPFIXED|ROBUST|USE PLAN,
		MAX_GRANT_PERCENT, MIN_GRANT_PERCENT, MAXDOP, NO_PERFORMANCE_SPOOL, OPTIMIZE FOR, OPTIMIZE FOR UNKNOWN,
		PARAMETERIZATION SIMPLE|FORCED, QUERYTRACEON, RECOMPILE, TABLE|USE HINT`, noPlans},
	{QueryHints, "LABEL", noTelemetry},

	{SetOptions, "DEADLOCK_PRIORITY, REMOTE_PROC_TRANSACTIONS", noLocks},
	{SetOptions, "LOCK_TIMEOUT", onlyAmongSessions},
	{SetOptions, "FORCEPLAN, QUERY_GOVERNOR_COST_LIMIT, RECOMMENDATIONS, RESULT_SET_CACHING", noPlans},
	{SetOptions, "IO, TIME, FIPS_FLAGGER", "They add messages about the server's work"},
	{SetOptions, "ARITHABORT, ARITHIGNORE", "`ANSI_WARNINGS` is always on, and overrides them"},
	{SetOptions, "CONTEXT_INFO", "The function that reads it is not supported"},
	{SetOptions, `ANSI_NULLS=ON, ANSI_WARNINGS=ON, ANSI_NULL_DFLT_ON=ON, ANSI_NULL_DFLT_OFF=OFF,
		CONCAT_NULL_YIELDS_NULL=ON, NO_BROWSETABLE=OFF, NUMERIC_ROUNDABORT=OFF, PARSEONLY=OFF, PROFILE=OFF,
		ROWCOUNT=0, SHOWPLAN_ALL=OFF, SHOWPLAN_TEXT=OFF, SHOWPLAN_XML=OFF, XML=OFF`, onlyValue},

	{commands, "CHECKALLOC, CHECKCATALOG, CHECKDB, CHECKFILEGROUP, CHECKTABLE",
		"They check the server's pages, and there are none"},
	{commands, "CLEANTABLE, INDEXDEFRAG, SHRINKDATABASE, SHRINKFILE, SHRINKLOG, UPDATEUSAGE", noStorage},
	{commands, "PINTABLE, UNPINTABLE", "The server too accepts them and does nothing"},
	{commands, `DROPCLEANBUFFERS, DROPRESULTSETCACHE, FLUSHAUTHCACHE, FLUSHPROCINDB, FREEPROCCACHE, FREESESSIONCACHE,
		FREESYSTEMCACHE`, noCaches},
	{commands, "TRACEON, TRACEOFF", "Trace flags tune the server"},
	{commandOptions, `COUNT_ROWS, DATA_PURITY, EXTENDED_LOGICAL_CHECKS, MARK_IN_USE_FOR_REMOVAL, MAXDOP, PHYSICAL_ONLY,
		TABLOCK, WAIT_AT_LOW_PRIORITY`, "Their commands have none"},

	{SystemProcedures, `SP_ADDLOGIN, SP_ADDROLE, SP_ADDROLEMEMBER, SP_ADDSRVROLEMEMBER, SP_ADDUSER, SP_CHANGEDBOWNER,
		SP_DROPROLEMEMBER, SP_DROPSRVROLEMEMBER, SP_DROPUSER, SP_GRANTDBACCESS`, noPrivileges},
	{SystemProcedures, "SP_FULLTEXT_CATALOG, SP_FULLTEXT_COLUMN, SP_FULLTEXT_TABLE", "No full-text query is supported"},
	{SystemProcedures, "SP_CREATESTATS, SP_RECOMPILE, SP_UPDATESTATS", noPlans},
	{SystemProcedures, "SP_DB_VARDECIMAL_STORAGE_FORMAT, SP_FULLTEXT_DATABASE, SP_TABLEOPTION", noStorage},
	{SystemProcedures, "SP_DELETE_DATABASE_BACKUPHISTORY", "No backup is recorded"},

	{ServerOptions, `SHOW ADVANCED ..., AD HOC DISTRIBUTED QUERIES, AGENT XPS, ALLOW POLYBASE EXPORT, CLR ...,
		CONTAINED DATABASE AUTHENTICATION, DATABASE MAIL XPS, EXTERNAL ..., FILESTREAM ..., HADOOP CONNECTIVITY,
		OLE AUTOMATION PROCEDURES, POLYBASE ENABLED, REMOTE ..., XP_CMDSHELL`,
		"They allow features, each of which is supported or refused where it is used"},
	{ServerOptions, `MAX|MIN|BACKUP|RECOVERY ..., COST THRESHOLD FOR PARALLELISM, OPTIMIZE FOR AD HOC WORKLOADS,
		SELECT INTO/BULKCOPY, TRUNC. LOG ON CHKPT., SINGLE USER, DBO USE ONLY`, "They tune the server"},

	{keywords, `TRANSIENT, SPARSE, FILESTREAM, ROWGUIDCOL, VIRTUAL, HASH, LINEAR, PARTITION, ORDER, ASC, DESC,
		FILLFACTOR, ON filegroup, TEXTIMAGE_ON filegroup`, "In a table or an index, they choose how rows are stored"},
	{keywords, `LOOP, MERGE, DIRECTED, REMOTE, REDUCE, REPLICATE, REDISTRIBUTE, RECOMPILE, WITH RECOMPILE,
		NATIVE_COMPILATION, RELY, NORELY`, noPlans},
	{keywords, "ONLINE, WAIT_AT_LOW_PRIORITY", noLocks},
	{keywords, "INLINE", "A function gives the same values either way"},
	{keywords, "DELAYED_DURABILITY", "A commit is always durable"},
	{keywords, `COPY GRANTS, COPY SESSION, SECURE, ENCRYPTION, MASKED, RESTRICTED, CALLER, OWNER, SELF,
		EXECUTE AS USER`,
		"A session is the owner of everything: it is refused nothing, and sees through masks"},
	{keywords, "TAG, CONTACT, COPY TAGS, VIEW_METADATA", "They label objects"},
	{keywords, "COMMENT", "On a constraint, it is not kept"},
	{keywords, "SCHEMABINDING, FORCE", "A view's names are resolved when it is created, and again when it is read. " +
		"`SCHEMABINDING` keeps a view's tables and views from being dropped, but not from being altered"},
	{keywords, "CACHE, NOORDER", "Values in order, with no gaps, suit any setting"},
	{keywords, `DEFERRABLE, INITIALLY, DEFERRED, IMMEDIATE, ENABLE, DISABLE, MATCH, FULL, SIMPLE, PARTIAL, CASCADE,
		RESTRICT`, "On a key of Snowflake's, they concern what it does not enforce"},
	{keywords, "NOT FOR REPLICATION, FOR REPLICATION, DISTRIBUTED", noReplicas},
	{keywords, "INSENSITIVE, STATIC, SCROLL, FORWARD_ONLY, FAST_FORWARD, TYPE_WARNING",
		"A cursor reads its rows at `OPEN`, and can move either way"},
	{keywords, "READ_ONLY, READ ONLY, OPTIMISTIC", "No write through a cursor is supported"},
	{keywords, "TABULAR, JSON, TEXT", "`EXPLAIN` shows copyinto's own plan, in one form"},
}
