// Keeps the copies of projects in this browser. `protocol.py` describes the orders and the answers.
//
// IndexedDB holds a record for each copy, and the parts that they share, by digest. sessionStorage
// says what this tab shows.

const NAME = "dtree-lab";

let queue = Promise.resolve();
// The copy that is being handed over.
let reading = null;
let hasShownProject = false;

export default function ({ data, setTriggerValue }) {
  queue = queue.then(async () => {
    const { order, parts } = decode(data);
    const answer = await obey(order, parts).catch(() => refusal(order));
    if (isNews(order, answer)) setTriggerValue("answer", { ...answer, session: order.session });
  });
}

function decode(bytes) {
  let end = bytes.indexOf(10);
  const order = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end++)));
  const cut = ([digest, size]) => [digest, bytes.slice(end, (end += size))];
  return { order, parts: new Map(order.enclosed.map(cut)) };
}

function refusal({ keep, fetch }) {
  const failed = Object.fromEntries(keep.map(({ copy }) => [copy.id, "refused"]));
  const piece = fetch && { id: fetch.id, stamp: "", sizes: [], offset: fetch.offset, data: "" };
  return { copies: [], stored: {}, failed, piece };
}

// That the current project's copy is up to date again is no news.
function isNews({ known, fetch, keep, tab }, { copies, stored, forgotten }) {
  const isRoutine = ({ copy, was_stored }) => was_stored && copy.id === tab.id && stored[copy.id];
  const hasOthers = `${copies.map(({ id }) => id).sort()}` !== `${known}`;
  return !known || fetch || hasOthers || forgotten?.length || !keep.every(isRoutine);
}

async function obey(order, parts) {
  const answer = { stored: {}, failed: {}, changed_elsewhere: [], missing: [] };
  if (!order.known) {
    answer.last = JSON.parse(sessionStorage.getItem(NAME));
    answer.has_reconnected = hasShownProject;
  }
  if (order.fetch) answer.piece = await fetchPiece(order.fetch);
  if (order.tab) {
    [reading, hasShownProject] = [null, true];
    sessionStorage.setItem(NAME, JSON.stringify(order.tab));
    // Removing comes first and by itself, so that it works in a browser that is full.
    if (order.forget.length) await transact((stores) => forget(stores, order));
    answer.forgotten = order.forget;
    for (const keep of order.keep) {
      await transact((stores) => store(stores, keep, parts, order)).then(
        (report) => report(answer),
        (error) => (answer.failed[keep.copy.id] = error?.name === "QuotaExceededError" ? "full" : "refused"),
      );
    }
    if (order.keep.some((keep) => !keep.was_stored)) askToPersist();
  }
  const copies = await transact((stores) => result(stores.copies.getAll()));
  return { ...answer, copies: copies.sort((a, b) => b.used - a.used).map(listed) };
}

// Other browsers decide in silence. Firefox would put a question over the page at each new table.
function askToPersist() {
  if (!navigator.userAgent.includes("Firefox/")) navigator.storage?.persist?.().catch(() => {});
}

// Returns a function that writes the outcome into the answer, once the transaction has held.
async function store(stores, { copy, parts: needed, base, was_stored }, parts, order) {
  const old = await result(stores.copies.get(copy.id));
  if (!old && was_stored) return (answer) => (answer.failed[copy.id] = "removed");
  const isSame = old?.stamp === copy.stamp;
  if (old && !isSame && old.writer !== order.session && old.stamp !== base) {
    return (answer) => answer.changed_elsewhere.push(copy.id);
  }
  const present = new Set(await result(stores.parts.getAllKeys()));
  const absent = needed.filter((digest) => !present.has(digest));
  const missing = absent.filter((digest) => !parts.has(digest));
  if (missing.length) return (answer) => answer.missing.push(...missing);
  absent.forEach((digest) => stores.parts.put(parts.get(digest), digest));
  const used = copy.id === order.tab.id ? Date.now() : (copy.used ?? old?.used ?? Date.now() - 1000);
  stores.copies.put({ ...copy, parts: needed, used, writer: isSame ? old.writer : order.session });
  if (old && !isSame) await dropUnusedParts(stores);
  return (answer) => (answer.stored[copy.id] = copy.stamp);
}

async function forget(stores, order) {
  const isNew = (id) => order.keep.some(({ copy }) => copy.id === id);
  for (const { id, table } of await result(stores.copies.getAll())) {
    const isNamed = order.forget.includes(String(id)) || order.forget.includes(table);
    if (isNamed && !isNew(id)) stores.copies.delete(id);
  }
  await dropUnusedParts(stores);
}

async function dropUnusedParts(stores) {
  const needed = new Set((await result(stores.copies.getAll())).flatMap((copy) => copy.parts));
  for (const digest of await result(stores.parts.getAllKeys())) {
    if (!needed.has(digest)) stores.parts.delete(digest);
  }
}

async function fetchPiece({ id, offset, size }) {
  if (!offset || reading?.id !== id) reading = await transact((stores) => read(stores, id));
  const { blob, ...about } = reading;
  return { ...about, offset, data: await base64(blob.slice(offset, offset + size)) };
}

// Returns whatever is there: the server decides whether it is whole.
async function read(stores, id) {
  const { stamp = "", parts } = (await result(stores.copies.get(id))) ?? {};
  const digests = Array.isArray(parts) ? parts.map(String) : [];
  const found = await Promise.all(digests.map((digest) => result(stores.parts.get(digest))));
  const blobs = found.map((bytes) => new Blob([bytes ?? ""]));
  const sizes = digests.map((digest, i) => [digest, blobs[i].size]);
  return { id, stamp: String(stamp), sizes, blob: new Blob(blobs) };
}

function listed(copy) {
  const texts = ["id", "stamp", "name", "model", "table", "origin", "link"];
  const used = Number(copy.used) || 0;
  return {
    ...Object.fromEntries(texts.map((name) => [name, String(copy[name] ?? "")])),
    version: Number(copy.version) || 1,
    has_new_rows: Boolean(copy.has_new_rows),
    used,
    when: new Date(used).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  };
}

// All of the work is stored, or none of it.
async function transact(work) {
  const opening = indexedDB.open(NAME, 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("copies", { keyPath: "id" });
    opening.result.createObjectStore("parts");
  };
  const database = await result(opening);
  const transaction = database.transaction(["copies", "parts"], "readwrite");
  database.close(); // It waits for the transaction.
  const ended = new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
  const [copies, parts] = ["copies", "parts"].map((name) => transaction.objectStore(name));
  const outcome = work({ copies, parts });
  outcome.catch(() => transaction.error || transaction.abort());
  await ended;
  if (transaction.error) throw transaction.error;
  return outcome;
}

function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function base64(blob) {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    Object.assign(reader, { onload: resolve, onerror: () => reject(reader.error) });
    reader.readAsDataURL(blob);
  });
  return reader.result.split(",")[1] ?? "";
}
