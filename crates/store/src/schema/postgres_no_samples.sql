-- This follows each migration. The planner's statistics would hold samples of text, and keep them after
-- a purge has emptied the table.
DO $$
DECLARE sealed RECORD;
BEGIN
    FOR sealed IN
        SELECT c.relname, a.attname FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
        WHERE c.relkind = 'r' AND c.xmin = CAST(pg_current_xact_id() AS xid)
            AND c.relnamespace = CAST(quote_ident(current_schema()) AS regnamespace)
            AND a.atttypid = CAST('bytea' AS regtype) AND a.attname !~ '_key$'
    LOOP
        EXECUTE format('ALTER TABLE %I ALTER %I SET STATISTICS 0', sealed.relname, sealed.attname);
    END LOOP;
END $$;
