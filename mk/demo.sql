-- A few seconds of inserting, indexing, sorting and joining.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, note TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
INSERT INTO orders SELECT i, i * 7919 % 250007, printf('%08x', i * 2654435761 % 4294967296) FROM n;
CREATE INDEX by_customer ON orders(customer);
SELECT count(*), count(DISTINCT b.note) FROM orders a JOIN orders b USING (customer) WHERE a.id % 4 = 0;
