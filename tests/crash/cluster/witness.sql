-- Triggers by which the database itself notes who wrote each row, and whether they had the right
-- to. They share nothing with the servers but the layout of keys in docs/storage.md.

-- A hold or a claim, by its key. It outlasts its row.
CREATE TABLE witness_titles (
    key bytea PRIMARY KEY,
    holder bigint NOT NULL,     -- 0 is none.
    changed xid8 NOT NULL       -- In which transaction.
);

-- The title that covers a character's rows or a run's, by the start of their keys.
CREATE TABLE witness_places (prefix bytea PRIMARY KEY, title bytea NOT NULL, made xid8 NOT NULL);

CREATE TABLE witness_writes (writer bigint, key bytea NOT NULL, trespass text);

CREATE FUNCTION witness_writer() RETURNS bigint LANGUAGE sql AS $$
    SELECT substring(current_setting('application_name') FROM '^worldring (\d+) ')::bigint
$$;

CREATE FUNCTION witness_is_leased(server bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT EXISTS (SELECT FROM worldring_leases WHERE incarnation = server)
$$;

-- A title's value ends with its holder, in four bytes, and a checksum of eight.
CREATE FUNCTION witness_holder(value bytea) RETURNS bigint LANGUAGE sql AS $$
    SELECT coalesce(sum(get_byte(value, length(value) - 12 + i)::bigint << 8 * i), 0)
    FROM generate_series(0, 3) i
$$;

-- The key of the title that a row comes under: empty if that is unknown, NULL if it needs none.
CREATE FUNCTION witness_title(key bytea) RETURNS bytea LANGUAGE plpgsql AS $$
BEGIN
    CASE chr(get_byte(key, 0))
    WHEN 'C' THEN RETURN 'H' || substr(key, 2, 8);
    WHEN 'R' THEN
        -- It ends with an owner and an instance. A town's has no owner, and is claimed by itself.
        RETURN 'V' || substr(key, 2, length(key) - 17) || coalesce(
            nullif(substr(key, length(key) - 15, 8), int8send(0)), substr(key, length(key) - 7));
    WHEN 'P' THEN NULL;
    ELSE RETURN NULL;
    END CASE;
    CASE get_byte(key, 1)
    WHEN 2 THEN RETURN 'H' || substr(key, 3, 8);
    WHEN 3 THEN
        RETURN 'V' || substr(key, 11, position('\x00' IN substr(key, 11))) || int8send(0);
    ELSE RETURN coalesce((SELECT title FROM witness_places WHERE prefix = substr(key, 1, 10)), '');
    END CASE;
END $$;

-- A title may be changed by its holder, or by anyone if no server that has a lease holds it.
CREATE FUNCTION witness_note() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    written bytea := coalesce(NEW.key, OLD.key);
    tag text := chr(get_byte(written, 0));
    was bigint;
BEGIN
    IF tag IN ('H', 'V') THEN
        was := (SELECT holder FROM witness_titles WHERE key = written);
        IF was <> witness_writer() AND witness_is_leased(was) THEN
            INSERT INTO witness_writes VALUES (witness_writer(), written,
                format('took it from %s, which had a lease', was));
        END IF;
        INSERT INTO witness_titles VALUES (written, witness_holder(NEW.value), pg_current_xact_id())
        ON CONFLICT (key) DO UPDATE SET holder = excluded.holder, changed = excluded.changed;
    ELSIF tag IN ('C', 'R') AND TG_OP = 'INSERT' THEN
        INSERT INTO witness_places VALUES (
            CASE tag WHEN 'C' THEN 'P\001'::bytea ELSE 'P\005' END
                || substr(written, length(written) - 7),
            witness_title(written), pg_current_xact_id())
        ON CONFLICT DO NOTHING;
        -- A town's run is its maker's, without a claim, until another server adopts it.
        INSERT INTO witness_titles
        SELECT witness_title(written), witness_writer(), pg_current_xact_id()
        WHERE tag = 'R' AND substr(written, length(written) - 15, 8) = int8send(0)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;

-- Runs as the transaction commits. The one that takes or gives up a title may also write under it,
-- a new character has none yet, and anyone may sweep up a run that nobody has.
CREATE FUNCTION witness_judge() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    written bytea := coalesce(NEW.key, OLD.key);
    needed bytea := witness_title(written);
    writer bigint := witness_writer();
    held witness_titles;
    trespass text;
BEGIN
    IF written = 'S' THEN RETURN NULL; END IF;     -- The server that writes this is joining.
    SELECT * INTO held FROM witness_titles WHERE key = needed;
    IF NOT witness_is_leased(writer) THEN
        trespass := 'had no lease';
    ELSIF needed IS NULL OR held.holder = writer OR held.changed = pg_current_xact_id() THEN
        trespass := NULL;
    ELSIF TG_OP = 'DELETE' AND substr(written, 1, 1) = 'R' AND NOT witness_is_leased(held.holder)
    THEN
        trespass := NULL;
    ELSIF get_byte(needed || '\x00', 0) <> ascii('H') THEN
        trespass := format('the claim was %s''s', coalesce(nullif(held.holder, 0)::text, 'nobody'));
    ELSIF NOT EXISTS (SELECT FROM witness_places
                      WHERE title = needed AND made = pg_current_xact_id()) THEN
        trespass := format('the hold was %s''s', coalesce(nullif(held.holder, 0)::text, 'nobody'));
    END IF;
    INSERT INTO witness_writes VALUES (writer, written, trespass);
    RETURN NULL;
END $$;

CREATE TRIGGER witness_note AFTER INSERT OR UPDATE OR DELETE ON worldring_records
FOR EACH ROW EXECUTE FUNCTION witness_note();

CREATE CONSTRAINT TRIGGER witness_judge AFTER INSERT OR UPDATE OR DELETE ON worldring_records
INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION witness_judge();
