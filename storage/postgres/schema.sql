-- What Worldring keeps in PostgreSQL. The first server to start runs this, in one transaction.
-- Any change to it needs a new layout number, here and in schema.h.
--
-- Each call of a function below is a whole transaction, so a client that stops holds no lock.

CREATE TABLE worldring_pool (
    layout integer PRIMARY KEY,
    horizon bigint NOT NULL,        -- The last incarnation that was given out.
    polled timestamptz NOT NULL
);
INSERT INTO worldring_pool VALUES (1, 0, clock_timestamp());

-- Keys and values are those of docs/storage.md.
CREATE TABLE worldring_records (
    key bytea PRIMARY KEY CHECK (length(key) BETWEEN 1 AND 143),
    value bytea NOT NULL,
    seal bytea
) WITH (fillfactor = 90);

CREATE TABLE worldring_leases (
    incarnation bigint PRIMARY KEY,
    is_login boolean NOT NULL,
    name text NOT NULL,
    host text NOT NULL,
    port integer NOT NULL,
    capacity bigint NOT NULL,
    protocol bigint NOT NULL,
    format bigint NOT NULL,
    status integer NOT NULL DEFAULT 0,      -- Starting, open or draining.
    players bigint NOT NULL DEFAULT 0,
    term interval NOT NULL,
    renewed timestamptz NOT NULL,
    expires timestamptz NOT NULL
);

-- The numbers of each server's last transactions. Apart from its lease, so that a slow commit
-- delays no renewal.
CREATE TABLE worldring_writers (
    incarnation bigint PRIMARY KEY REFERENCES worldring_leases ON DELETE CASCADE,
    tried bigint NOT NULL DEFAULT 0,
    applied bigint NOT NULL DEFAULT 0
);

-- SQL cannot check a record's own checksum. A matching seal shows that the row is as a server
-- wrote it, so that it can be replaced unread.
CREATE FUNCTION worldring_seal(key bytea, value bytea) RETURNS bytea IMMUTABLE LANGUAGE sql AS $$
    SELECT substr(sha256(key || value), 1, 8)
$$;

CREATE FUNCTION worldring_version(value bytea) RETURNS bytea IMMUTABLE LANGUAGE sql AS $$
    SELECT substr(value, 3, 8)
$$;

-- Takes each key from its version to its value, or changes nothing. Empty means absent in both,
-- and a NULL value leaves the row alone. Unless `format` is NULL, the rows must be sealed and of
-- that format.
--
-- No deadlock can form: rows are locked in key order, then absent keys are taken in key order, by
-- inserting them, and nothing is changed or deleted until there is nothing left to wait for.
CREATE FUNCTION worldring_swap(keys bytea[], versions bytea[], news bytea[], format bytea)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    absent integer := cardinality(array_positions(versions, ''));
    present integer := cardinality(keys) - absent;
BEGIN
    IF present > 0 THEN
        PERFORM FROM unnest(keys, versions) AS op (key, version) JOIN worldring_records r USING (key)
        WHERE op.version <> '' AND worldring_version(r.value) = op.version
          AND (format IS NULL
               OR substr(r.value, 1, 1) = format AND r.seal = worldring_seal(r.key, r.value))
        ORDER BY op.key FOR UPDATE OF r;
        GET DIAGNOSTICS present = ROW_COUNT;
        IF present + absent < cardinality(keys) THEN RETURN false; END IF;
    END IF;
    IF absent > 0 THEN
        INSERT INTO worldring_records
        SELECT op.key, op.value, worldring_seal(op.key, op.value)
        FROM unnest(keys, versions, news) AS op (key, version, value)
        WHERE op.version = '' ORDER BY op.key;
    END IF;
    IF present > 0 THEN
        UPDATE worldring_records r SET value = op.value, seal = worldring_seal(op.key, op.value)
        FROM unnest(keys, versions, news) AS op (key, version, value)
        WHERE r.key = op.key AND op.version <> '' AND op.value <> '';
    END IF;
    IF '' = ANY (news) THEN
        DELETE FROM worldring_records r USING unnest(keys, news) AS op (key, value)
        WHERE r.key = op.key AND op.value = '';
    END IF;
    RETURN true;
EXCEPTION WHEN unique_violation THEN
    RETURN false;
END $$;

-- One group of a server's commits. A server numbers its attempts, and only the first arrival of a
-- number has any effect. So it learns the fate of one whose reply was lost by sending it again.
-- `confirmed` is the last that it knows to have been applied.
CREATE FUNCTION worldring_commit(server bigint, attempt bigint, confirmed bigint, keys bytea[],
                                 versions bytea[], news bytea[], format bytea)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    writer worldring_writers;
BEGIN
    -- The kind of FOR SHARE that holds up a revocation, and lets renewals pass.
    PERFORM FROM worldring_leases WHERE incarnation = server FOR KEY SHARE;
    IF NOT FOUND THEN RETURN 'fenced'; END IF;

    SELECT * INTO STRICT writer FROM worldring_writers WHERE incarnation = server FOR UPDATE;
    IF writer.applied < confirmed THEN RETURN 'behind'; END IF;
    IF writer.tried < attempt THEN
        writer.tried := attempt;
        IF worldring_swap(keys, versions, news, format) THEN writer.applied := attempt; END IF;
    END IF;
    -- A repeat writes too, so that its answer waits for the standbys as the first would have.
    UPDATE worldring_writers SET tried = writer.tried, applied = writer.applied
    WHERE incarnation = server;
    IF writer.applied = attempt THEN RETURN 'applied'; END IF;

    SET LOCAL synchronous_commit = off;
    RETURN 'stale';
END $$;

-- Ends the other connections on which a server commits. One may have sent all of a transaction
-- but its last message, and would then keep its locks for ever.
CREATE FUNCTION worldring_cut_off(server bigint) RETURNS void LANGUAGE sql AS $$
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = format('worldring %s writer', server) AND pid <> pg_backend_pid()
      AND datname = current_database() AND usename = current_user
$$;

-- A renewal need not wait for the disk: after a crash, every lease starts afresh.
CREATE FUNCTION worldring_renew(server bigint, new_status bigint, new_players bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL synchronous_commit = off;
    UPDATE worldring_leases SET status = new_status, players = new_players,
                                renewed = clock_timestamp(), expires = clock_timestamp() + term
    WHERE incarnation = server;
    RETURN FOUND;
END $$;

-- Deletes the leases that have run out, and returns whether there were any. If nobody has polled
-- for a while, the database was probably out of reach, and nobody could renew either. That is
-- judged by the longest term, since its server may be the only one left to poll.
CREATE FUNCTION worldring_revoke() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    previous timestamptz := (SELECT polled FROM worldring_pool FOR UPDATE);
    moment timestamptz := clock_timestamp();
BEGIN
    UPDATE worldring_pool SET polled = moment;
    UPDATE worldring_leases SET expires = moment + term
    WHERE moment - previous > (SELECT max(term) FROM worldring_leases) / 2
       OR previous < pg_postmaster_start_time();

    PERFORM worldring_cut_off(incarnation) FROM worldring_leases WHERE expires < moment;
    DELETE FROM worldring_leases WHERE expires < moment;
    RETURN FOUND;
END $$;

CREATE FUNCTION worldring_poll() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT worldring_revoke() THEN SET LOCAL synchronous_commit = off; END IF;
END $$;

-- Why the leases that were renewed after `since` keep a server out, or NULL.
CREATE FUNCTION worldring_obstacle(joiner worldring_leases, servers_max bigint, since timestamptz)
RETURNS text LANGUAGE sql AS $$
    WITH live AS (SELECT * FROM worldring_leases WHERE renewed > since),
         rivals AS (SELECT * FROM live WHERE NOT is_login AND NOT joiner.is_login)
    SELECT coalesce(
        (SELECT format('its servers speak protocol version %s, and this one %s',
                       protocol, joiner.protocol)
         FROM live WHERE protocol <> joiner.protocol LIMIT 1),
        (SELECT format('its servers store format %s, and this one %s', format, joiner.format)
         FROM live WHERE format <> joiner.format LIMIT 1),
        (SELECT format('the name %s is taken, by the server at %s:%s', name, host, port)
         FROM rivals WHERE name = joiner.name LIMIT 1),
        (SELECT format('the address %s:%s is taken, by the server %s', host, port, name)
         FROM rivals WHERE (lower(host), port) = (lower(joiner.host), joiner.port) LIMIT 1),
        (SELECT format('it is full: the most game servers allowed is %s', servers_max)
         FROM rivals HAVING count(*) >= servers_max))
$$;

-- Gives out an incarnation, with its lease and the server record that holds it. The verdict is
-- 'joined'; 'raced' if another server took that incarnation; 'blocked' by leases that may yet run
-- out; or 'refused' by ones that were renewed after `began`.
CREATE FUNCTION worldring_join(joiner worldring_leases, servers_max bigint, began timestamptz,
                               key bytea, version bytea, value bytea,
                               OUT verdict text, OUT cause text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM worldring_revoke();
    DELETE FROM worldring_leases lease
    WHERE NOT is_login AND NOT joiner.is_login
      AND (name, host, port) = (joiner.name, joiner.host, joiner.port)
      AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database()
                      AND application_name LIKE format('worldring %s %%', lease.incarnation));

    verdict := 'refused';
    cause := worldring_obstacle(joiner, servers_max, began);
    IF cause IS NOT NULL THEN RETURN; END IF;
    verdict := 'blocked';
    cause := worldring_obstacle(joiner, servers_max, '-infinity');
    IF cause IS NOT NULL THEN RETURN; END IF;
    verdict := 'raced';
    IF joiner.incarnation <= (SELECT horizon FROM worldring_pool) THEN RETURN; END IF;
    IF NOT worldring_swap(ARRAY[key], ARRAY[version], ARRAY[value], NULL) THEN RETURN; END IF;

    verdict := 'joined';
    joiner.renewed := clock_timestamp();
    joiner.expires := joiner.renewed + joiner.term;
    INSERT INTO worldring_leases SELECT (joiner).*;
    INSERT INTO worldring_writers VALUES (joiner.incarnation);
    UPDATE worldring_pool SET horizon = joiner.incarnation;
    PERFORM set_config('application_name', format('worldring %s registry', joiner.incarnation),
                       false);
END $$;
