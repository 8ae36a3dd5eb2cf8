"""Where each of `runtime.hooks` leads. Every process imports this as it starts, and so knows every job."""

from accounts import confirmation, recovery
from citizens.inference import allowing
from enclaves import proposals
from moderation import reminders
from moderation.actions import oversight
from runtime import hooks, scrubbing

from .bindings import chat, delivery
from .lab.asking import answering
from .life import embedding, inbox, routing, signals
from .ops import retention, scheduler
from .studies import background
from .teams import working
from .tools import errands, running
from .writing import newsroom, samples, trial

hooks.advance_signal.leads_to = signals.advance_signal.enqueue
hooks.route_news.leads_to = routing.route_news.enqueue
hooks.route_post.leads_to = routing.route_post.enqueue
hooks.share_post.leads_to = delivery.share_post.enqueue
hooks.resurface.leads_to = routing.resurface.enqueue
hooks.review.leads_to = oversight.review.enqueue
hooks.remind.leads_to = reminders.remind.enqueue
hooks.embed.leads_to = embedding.embed.enqueue
hooks.dispatch.leads_to = newsroom.dispatch.enqueue
hooks.run_tool.leads_to = running.run_tool.enqueue
hooks.advance_errand.leads_to = errands.advance.enqueue
hooks.advance_task.leads_to = working.advance.enqueue
hooks.tidy.leads_to = retention.tidy.enqueue
hooks.ask_model.leads_to = allowing.ask_again.enqueue
hooks.tell_agent.leads_to = inbox.deliver
hooks.trial_draft.leads_to = trial.trial_draft
hooks.send_message.leads_to = delivery.send_message

OTHER_JOBS = (answering, background, chat, confirmation, proposals, recovery, samples, scheduler, scrubbing)
"""Modules with jobs that no hook leads to, and that nothing above imports."""
