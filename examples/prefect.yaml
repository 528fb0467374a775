# Deploys a nightly run to a Prefect work pool: prefect deploy --all
# The flow is imported from the worker's own sentivote, so no code is fetched. Without a pull step,
# Prefect would look on the worker for the folder that you deployed from.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /data
deployments:
  - name: nightly
    entrypoint: sentivote.flows.scheduling.scheduled_flow
    work_pool: {name: reviews}
    concurrency_limit: 1
    schedules: [{cron: "0 2 * * *", timezone: Europe/Paris}]
    parameters:
      path: /data/exports
      settings:
        workspace: /data/sentivote
        labelers: [vader, amazon]
        monthly_budget: 50
        text: [body]
        rating: stars
        id: review_id
        scale: 1-5
