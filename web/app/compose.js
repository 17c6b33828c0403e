/** @import {Post} from '../client/index.js' */
/** @import {Session} from './session.js' */
import {form, h} from '../common/dom.js';
import {dialog, toast} from '../common/overlays.js';
import {publish} from './backend.js';
import {mentionsIn, quoted} from './content.js';

const AUDIENCES = {public: 'Everyone', followers: 'Followers', self: 'Only me'};
// A reply that names no audience is no wider than its thread.
const REPLY_AUDIENCES = {'': 'Same as the thread', 'followers': 'Followers', 'self': 'Only me'};

/** What was typed and not sent, by what it answers or quotes. @type {Map<string, Record<string, string>>} */
const drafts = new Map();

/**
 * @param {Session} session
 * @param {{replyTo?: Post, quoteOf?: Post}} [about]
 */
export function compose(session, {replyTo, quoteOf} = {}) {
  const key = JSON.stringify([replyTo?.id, quoteOf?.id]);
  const draft = drafts.get(key) ?? {};
  const id = crypto.randomUUID();
  let sent = false;
  /** @param {Record<string, string>} fields */
  const send = async ({text, audience, contentWarning}) => {
    if (!text.trim()) throw new Error('Write something first.');
    await publish(id, {
      authorId: session.user.id, text, mentions: mentionsIn(text), replyTo: replyTo?.id, quoteOf: quoteOf?.id,
      audience: audience || undefined, contentWarning: contentWarning.trim() || undefined,
    });
    sent = true;
    panel.close();
    session.published(id, {replyTo, quoteOf}, audience !== 'self');
    toast('Posted.');
  };
  const fields = form({class: 'stack compose'}, send,
    replyTo && quoted(replyTo),
    h('textarea', {
      'name': 'text', 'rows': 4, 'required': true, 'autofocus': true, 'aria-label': 'Text', 'dir': 'auto',
      'placeholder': replyTo ? 'Write your reply' : 'What’s on your mind?',
      'onkeydown': (event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && event.target.form.requestSubmit(),
    }, draft.text),
    quoteOf && quoted(quoteOf),
    h('input', {
      'name': 'contentWarning', 'value': draft.contentWarning, 'aria-label': 'Content warning', 'placeholder': 'Content warning, if any',
    }),
    h('div', {class: 'row'},
      h('select', {'name': 'audience', 'aria-label': 'Who can see it'}, Object.entries(replyTo ? REPLY_AUDIENCES : AUDIENCES)
        .map(([value, label]) => h('option', {value, selected: value === draft.audience}, label))),
      h('span', {class: 'grow'}),
      h('button', {class: 'button primary'}, 'Post')));
  const panel = dialog(replyTo ? 'Reply' : 'New post', fields);
  panel.addEventListener('close', () => {
    const typed = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(fields)));
    drafts.delete(key);
    if (sent || !typed.text.trim()) return;
    drafts.set(key, typed);
    toast('Your draft is kept.', {label: 'Go on', run: () => compose(session, {replyTo, quoteOf})});
  });
}
